// Drawing the page. Users' text only ever goes in as text nodes.

/** A longer piece shows this many texts at a time. */
const WINDOW = 200;

const key = (name) => element("kbd", {}, name);
const single = (words) => element("bdi.name.single", { title: words }, words);
/** A double click must not decide the next piece too, unseen. */
const singleClick = (action) => (event) => event.detail > 1 || action();
const tag = (name) => coloured(element("bdi.tag", { title: name }, name), labels.get(name));

function drawLink() {
  const { fault, waiting, outdated } = link;
  const unsaved = waiting.length ? `${plural(waiting.length, "decision")} not saved` : "Not connected";
  const [className, textContent] = fault ? ["bad", unsaved] : waiting.length ? ["", "Saving…"] : ["good", "Saved"];
  if (byId("saved").textContent !== textContent) Object.assign(byId("saved"), { className, textContent });
  const stale = "This folder has been clustered again. Your decisions are still saved, but the pieces and the export are of the earlier run until you restart `ceil review`.";
  const warning = fault ?? (outdated ? stale : "");
  if (byId("alert").textContent !== warning) Object.assign(byId("alert"), { hidden: !warning, textContent: warning });
}

const labelledRows = () => [...labels.values()].reduce((sum, { rows }) => sum + rows, 0);

function drawSummary() {
  const total = run.pieces.reduce((sum, { rows }) => sum + rows, 0);
  const strays = verdicts.reduce((sum, verdict, text) => sum + (verdict === STRAY ? run.counts[text] : 0), 0);
  byId("summary").textContent =
    `${whole(labelledRows())} of ${plural(total, "text")} labelled · ${plural(labels.size, "label")} · ${whole(strays)} thrown out`;
}

function drawPiece(piece, accept) {
  const { label, open } = summaries[piece.id];
  const place = `Piece ${whole(piece.id + 1)} of ${whole(run.pieces.length)} · ${plural(piece.rows, "text")}`;
  const typical = run.texts[piece.texts.at(-1)];
  byId("piece").replaceChildren(
    element("div.line", {}, element("h2.single", { dir: "auto" }, piece.name), !open && label !== null && tag(label), element("span.number", {}, place)),
    element("div.keywords", {}, ...piece.keywords.map((keyword) => element("span", { dir: "auto" }, keyword))),
    element("p.typical.single", { dir: "auto", title: "The most typical text" }, typical),
  );
  byId("choices").replaceChildren(
    ...suggestions(piece).map((name, position) => {
      const known = labels.get(name);
      const effect = !known ? "New label" : name === label && !open ? "Keep" : `Merge with ${plural(known.rows, "text")}`;
      return element(
        "button.choice",
        { onclick: singleClick(() => accept(position)) },
        key(position ? `${position + 1}` : "Enter"),
        element("span.words", {}, element("bdi.name", { title: name }, name), element("small.single", {}, effect)),
        ...(known ? [element("span.number.line", {}, swatch(known))] : []),
      );
    }),
  );
}

function drawTexts(piece, { cursor, terms }, { point, toggleStray }) {
  const { label, open } = summaries[piece.id];
  const start = cursor - (cursor % WINDOW);
  const items = piece.texts.slice(start, start + WINDOW).map((text, offset) => {
    const position = start + offset;
    const verdict = verdicts[text];
    const onclick = (event) => {
      event.stopPropagation();
      point(position);
      toggleStray();
    };
    return element(
      verdict === STRAY ? "li.stray" : "li",
      { id: `text-${position}`, role: "option", onclick: () => point(position) },
      element("p.text", { dir: "auto" }, ...highlight(run.texts[text], terms)),
      run.counts[text] > 1 && element("span.number", {}, `× ${whole(run.counts[text])}`),
      isLabel(verdict) && (open > 0 || verdict !== label) && tag(verdict),
      element("button", { tabIndex: -1, onclick }, verdict === STRAY ? "Put back" : "Throw out"),
    );
  });
  const more = (words, position) => element("li.more", {}, element("button", { onclick: () => point(position) }, words));
  if (start) items.unshift(more("Earlier texts", start - 1));
  if (start + WINDOW < piece.texts.length) items.push(more(`${whole(piece.texts.length - start - WINDOW)} more`, start + WINDOW));
  byId("texts").replaceChildren(...items);
  drawCursor(cursor);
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

/** The list's row for a piece, made anew only when it would look different. */
function pieceEntry(piece, visit) {
  const { label, open } = summaries[piece.id];
  const kind = open ? "open" : label === null ? "out" : "done";
  const name = kind === "done" ? label : piece.name;
  if (piece.look !== kind + name) {
    piece.look = kind + name;
    piece.entry = element(
      `button.entry.${kind}`,
      { tabIndex: -1, onclick: () => visit(piece.id) },
      kind === "done" ? swatch(labels.get(label)) : element("span.swatch"),
      single(name),
      element("span.number", {}, whole(piece.rows)),
    );
  }
  return piece.entry;
}

function labelEntry(label, pick) {
  const size = `${plural(label.pieces, "piece")} · ${whole(label.rows)}`;
  return element("button.entry.done", { onclick: () => pick(label.name) }, swatch(label), single(label.name), element("span.number", {}, size));
}

function drawSide({ tab, at, terms }, listed, { visit, visitLabel }) {
  const panel = byId("panel");
  for (const name of ["pieces", "labels"]) byId(`tab-${name}`).ariaSelected = name === tab;
  const done = summaries.filter(({ open }) => !open).length;
  byId("status").textContent = terms.length ? plural(listed.length, "matching piece") : `${whole(done)} of ${plural(summaries.length, "piece")} done`;
  byId("progress").replaceChildren(bar(done / summaries.length));

  const entries = tab === "pieces"
    ? listed.map((piece) => pieceEntry(piece, visit))
    : [...labels.values()].sort((a, b) => b.rows - a.rows).map((label) => labelEntry(label, visitLabel));
  if (!entries.length) entries.push(note(tab === "pieces" ? "No piece matches." : "No labels yet."));
  const shown = [...panel.children];
  const noneMoves = entries.every((entry, place) => entry === shown[place] || !entry.isConnected);
  if (shown.length === entries.length && noneMoves && entries.some((entry) => entry.isConnected)) {
    shown.forEach((entry, place) => entry === entries[place] || entry.replaceWith(entries[place]));
  } else {
    panel.replaceChildren(...entries);
  }
  panel.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const current = run.pieces[at].entry;
  if (current?.isConnected) {
    current.ariaCurrent = true;
    reveal(current, panel, 100);
  }
}
