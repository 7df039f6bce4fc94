// Drawing the page. Users' text only ever goes in as text nodes.

/** A longer group shows this many texts at a time. */
const WINDOW = 200;
/** After this many decisions, the page draws the eye to learning. */
const ROUND = 20;

const tag = (name) => coloured(element("bdi.tag", { title: name }, name), labels.get(name));

function drawLink() {
  const { fault, waiting, outdated, learning } = link;
  const unsaved = waiting.length ? `${plural(waiting.length, "decision")} not saved` : "Not connected";
  const [className, textContent] = fault ? ["bad", unsaved] : waiting.length ? ["", "Saving…"] : ["good", "Saved"];
  if (byId("saved").textContent !== textContent) Object.assign(byId("saved"), { className, textContent });
  const stale = "Another command has changed this folder. Your decisions are still saved, but the groups and the export are as they were until you restart `ceil review`.";
  const warning = fault ?? learning.fault ?? (outdated ? stale : "");
  if (byId("alert").textContent !== warning) Object.assign(byId("alert"), { hidden: !warning, textContent: warning });
  if (run) drawLearning();
  refreshNaming();
}

function drawLearning() {
  const { writing, results } = link.learning;
  const since = Math.max(0, allDecisions().length - (run.n_learnt ?? 0));
  const place = results && element("code", { title: results }, results);
  let words = [labels.size ? "Sorts the open texts by your labels so far." : "Name some groups, then let ceil sort the rest."];
  if (isFitting()) words = ["Learning from your labels…"];
  else if (writing) words = ["Writing the results. You can carry on."];
  else if (place) words = ["Rows, report and model: ", place, since ? ` · ${plural(since, "decision")} since` : ""];
  const line = element("p", {}, ...words);
  if (byId("learnt").textContent !== line.textContent) byId("learnt").replaceChildren(...line.childNodes);
  byId("learn").classList.toggle("due", since >= ROUND && !isFitting());
  byId("work").ariaBusy = Boolean(isFitting());
}

const labelledRows = () => [...labels.values()].reduce((sum, { rows }) => sum + rows, 0);

function drawSummary() {
  const total = run.groups.reduce((sum, { rows }) => sum + rows, 0);
  const strays = verdicts.reduce((sum, verdict, text) => sum + (verdict === STRAY ? run.counts[text] : 0), 0);
  byId("summary").textContent =
    `${whole(labelledRows())} of ${plural(total, "text")} labelled · ${plural(labels.size, "label")} · ${whole(strays)} thrown out`;
}

function drawGroup(group, accept) {
  const { label, open } = summaries[group.id];
  const place = `Group ${whole(group.id + 1)} of ${whole(run.groups.length)} · ${plural(group.rows, "text")}`;
  const quoted = run.texts[group.question ?? group.texts.at(-1)];
  const title = group.question === null ? "The most typical text" : "The text whose label teaches ceil most";
  byId("group").replaceChildren(
    element("div.line", {}, element("h2.single", { dir: "auto" }, group.name), !open && label !== null && tag(label), element("span.number", {}, place)),
    element("div.keywords", {}, ...group.keywords.map((keyword) => element("span", { dir: "auto" }, keyword))),
    element("p.typical.single", { dir: "auto", title }, quoted),
  );
  byId("choices").replaceChildren(
    ...suggestions(group).map((name, position) => {
      const known = labels.get(name);
      const merge = open && name === predicted(group) ? "Learnt: joins" : "Merge with";
      const effect = !known ? "New label" : name === label && !open ? "Keep" : `${merge} ${plural(known.rows, "text")}`;
      return element(
        "button.choice",
        { onclick: () => accept(position) },
        key(position ? `${position + 1}` : "Enter"),
        element("span.words", {}, element("bdi.name", { title: name }, name), element("small.single", {}, effect)),
        ...(known ? [element("span.number.line", {}, swatch(known))] : []),
      );
    }),
  );
}

function drawTexts(group, { cursor, terms }, { point, toggleStray, readText }) {
  const { label, open } = summaries[group.id];
  const start = cursor - (cursor % WINDOW);
  const items = group.texts.slice(start, start + WINDOW).map((text, offset) => {
    const position = start + offset;
    const verdict = verdicts[text];
    const here = (action) => (event) => {
      event.stopPropagation();
      point(position);
      action();
    };
    const given = run.conflicts[text]?.map((label) => `“${label}”`).join(", ");
    return element(
      verdict === STRAY ? "li.stray" : "li",
      { id: `text-${position}`, role: "option", onclick: () => point(position) },
      element("p.text", { dir: "auto" }, ...highlight(run.texts[text], terms)),
      Boolean(given) && element("bdi.number.given.single", { title: `Its rows came with the labels ${given}` }, `came as ${given}`),
      run.counts[text] > 1 && element("span.number", {}, `× ${whole(run.counts[text])}`),
      isLabel(verdict) && (open > 0 || verdict !== label) && tag(verdict),
      element(
        "span.actions",
        {},
        element("button.toggle", { tabIndex: -1, onclick: here(toggleStray) }, verdict === STRAY ? "Put back" : "Throw out"),
        element("button.read", { tabIndex: -1, onclick: here(readText) }, "Read all"),
      ),
    );
  });
  const more = (words, position) => element("li.more", {}, element("button", { onclick: () => point(position) }, words));
  if (start) items.unshift(more("Earlier texts", start - 1));
  if (start + WINDOW < group.texts.length) items.push(more(`${whole(group.texts.length - start - WINDOW)} more`, start + WINDOW));
  byId("texts").replaceChildren(...items);
  markCutTexts();
  drawCursor(cursor);
}

/** All are measured before any is marked, so that the page is laid out once. */
function markCutTexts() {
  const texts = [...byId("texts").querySelectorAll(".text")];
  const cut = texts.map(({ scrollHeight, clientHeight }) => scrollHeight > clientHeight + 1);
  texts.forEach((text, place) => text.parentNode.classList.toggle("cut", cut[place]));
}

function drawCursor(cursor) {
  const list = byId("texts");
  list.querySelector('[aria-selected="true"]')?.removeAttribute("aria-selected");
  list.setAttribute("aria-activedescendant", `text-${cursor}`);
  byId(`text-${cursor}`).ariaSelected = true;
  reveal(byId(`text-${cursor}`), list, 0);
}

/** Scroll `list` alone, never the page, until `item` is `margin` pixels inside it. */
function reveal(item, list, margin) {
  const [inner, outer] = [item.getBoundingClientRect(), list.getBoundingClientRect()];
  list.scrollTop += Math.min(inner.top - margin - outer.top, Math.max(0, inner.bottom + margin - outer.bottom));
}

/** The list's row for a group, made anew only when it would look different. */
function groupEntry(group, visit) {
  const { label, open } = summaries[group.id];
  const kind = open ? "open" : label === null ? "out" : "done";
  const name = kind === "done" ? label : group.name;
  if (group.look !== kind + name) {
    group.look = kind + name;
    group.entry = element(
      `button.entry.${kind}`,
      { tabIndex: -1, onclick: () => visit(group.id) },
      kind === "done" ? swatch(labels.get(label)) : element("span.swatch"),
      single(name),
      element("span.number", {}, whole(group.rows)),
    );
  }
  return group.entry;
}

function labelEntry(label, pick) {
  const size = `${plural(label.groups, "group")} · ${whole(label.rows)}`;
  return element("button.entry.done", { onclick: () => pick(label.name) }, swatch(label), single(label.name), element("span.number", {}, size));
}

function drawSide({ tab, at, terms }, listed, { visit, visitLabel }) {
  const panel = byId("panel");
  for (const name of ["groups", "labels"]) byId(`tab-${name}`).ariaSelected = name === tab;
  const done = summaries.filter(({ open }) => !open).length;
  byId("status").textContent = terms.length ? plural(listed.length, "matching group") : `${whole(done)} of ${plural(summaries.length, "group")} done`;
  byId("progress").replaceChildren(bar(done / summaries.length));

  const entries = tab === "groups"
    ? listed.map((group) => groupEntry(group, visit))
    : [...labels.values()].sort((a, b) => b.rows - a.rows).map((label) => labelEntry(label, visitLabel));
  if (!entries.length) entries.push(note(tab === "groups" ? "No group matches." : "No labels yet."));
  const shown = [...panel.children];
  const noneMoves = entries.every((entry, place) => entry === shown[place] || !entry.isConnected);
  if (shown.length === entries.length && noneMoves && entries.some((entry) => entry.isConnected)) {
    shown.forEach((entry, place) => entry === entries[place] || entry.replaceWith(entries[place]));
  } else {
    panel.replaceChildren(...entries);
  }
  panel.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const current = run.groups[at].entry;
  if (current?.isConnected) {
    current.ariaCurrent = true;
    reveal(current, panel, 100);
  }
}
