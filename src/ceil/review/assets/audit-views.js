// Drawing the audit's page.

/** A text of more characters is set smaller. */
const LONG_TEXT = 260;
const DIGITS = 9;
const percent = (share) => Math.round(100 * share);
const byName = (a, b) => a.name.localeCompare(b.name, undefined, { numeric: true });
const countRows = (test) => [...audit.rows.values()].filter(({ label }) => test(label)).length;
const countLabelled = () => audit.about.elsewhere + countRows(Boolean);

/** Leaves alone what has not changed, so that it keeps its selection and is not read out again. */
function setText(id, words) {
  if (byId(id).textContent !== words) byId(id).textContent = words;
}

function drawLink() {
  const { fault, waiting, stage } = audit;
  const state = { finishing: "Writing the results…", finished: "Finished" }[stage];
  const unsaved = waiting.length ? `Not saved: ${plural(waiting.length, "label")}` : "Not connected";
  setText("saved", state ?? (fault ? unsaved : waiting.length ? "Saving…" : "Saved"));
  byId("saved").className = fault ? "bad" : waiting.length ? "" : "good";
  const alert = fault ?? view.failure;
  setText("alert", alert ?? "");
  byId("alert").hidden = !alert;
  byId("finish").disabled = stage !== "open";
}

function drawSummary() {
  const skipped = countRows((label) => label === "");
  const done = `${plural(countLabelled(), "row")} labelled${skipped ? `, ${whole(skipped)} skipped` : ""}.`;
  const ending = audit.shares ? "shares.csv and report.html are rewritten. You can close this page." : "You can close this page.";
  setText("summary", `${done} ${audit.stage === "finished" ? ending : "The rows are random, so you may stop at any time."}`);
}

function drawRow(own, place) {
  const lacking = audit.waiting.length ? "More rows come once your labels are saved." : "No row is left. Finish, or go back to change a label.";
  const text = own?.text ?? lacking;
  const given = own?.label ? ["is labelled ", single(own.label)] : own?.label === "" ? ["was skipped"] : [];
  const words = own ? `Random row ${whole(place + 1)} ${given[0] ?? ""}` : "";
  if (byId("place").textContent !== words + (own?.label ?? "")) byId("place").replaceChildren(words, ...given.slice(1));
  if (byId("text").textContent !== text) byId("text").scrollTop = 0;
  setText("text", text);
  byId("text").classList.toggle("long", text.length > LONG_TEXT);
  byId("text").classList.toggle("over", !own);
}

function drawCodes(offers, chosen, give) {
  byId("codes").replaceChildren(
    ...offers.map(({ name, about, isNew }, place) =>
      element(
        "li",
        { id: `code-${place}`, role: "option", ariaSelected: place === chosen, title: about, onclick: ({ detail }) => detail > 1 || give(name) },
        place < DIGITS && !isNew && key(`${place + 1}`),
        element("bdi.name", {}, name),
        element("small", { dir: "auto" }, about),
      ),
    ),
  );
  byId("name").setAttribute("aria-activedescendant", chosen < 0 ? "" : `code-${chosen}`);
  if (chosen < 0) byId("codes").scrollTop = 0;
  else byId(`code-${chosen}`).scrollIntoView({ block: "nearest" });
}

let drawnShares;

function drawShares() {
  const { shares, about, stage } = audit;
  const kind = `Corrected shares${about.weight ? `, weighted by ${about.weight}` : ""}`;
  const pace = stage === "open" ? ` They move every ${about.every_rows} rows.` : "";
  setText("status", shares ? `${kind}, with 95% intervals, after ${plural(shares.rows, "row")}.${pace}` : kind);
  if (drawnShares === JSON.stringify(shares)) return;
  drawnShares = JSON.stringify(shares);
  if (!shares) return byId("panel").replaceChildren(note(`They appear after ${about.first_rows} labelled rows, and narrow as you go.`));
  // The scale moves in large steps, so that the bars are seen to narrow.
  const scale = Math.max(...shares.codes.map(({ high }) => high)) > 0.5 ? 1 : 0.5;
  const order = stage === "finished" ? (a, b) => b.share - a.share : byName;
  byId("panel").replaceChildren(...shares.codes.toSorted(order).map((code) => shareLine(code, scale)), ...shares.remarks.map(note));
}

function shareLine({ name, share, low, high }, scale) {
  const [span, mark] = [element("span"), element("i")];
  const along = (value) => `${(100 * value) / scale}%`;
  Object.assign(span.style, { left: along(low), width: along(high - low) });
  mark.style.left = along(share);
  const figures = element("span.number", {}, element("b", {}, `${percent(share)}%`), ` ${percent(low)}–${percent(high)}`);
  return element("div.share", {}, element("div.line", {}, single(name), figures), element("div.interval", { ariaHidden: true }, span, mark));
}
