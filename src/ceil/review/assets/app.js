// Where the person is, what each key does, and the wiring.

const view = { at: 0, cursor: 0, tab: "pieces", terms: [] };
/** The pieces that the search leaves. */
let listed;

const currentPiece = () => run.pieces[view.at];
const currentText = () => currentPiece().texts[view.cursor];
const tell = (words) => (byId("last").textContent = words);
const handlers = { visit, visitLabel, point, toggleStray };

function draw() {
  drawSummary();
  drawPiece(currentPiece(), accept);
  drawTexts(currentPiece(), view, handlers);
  drawSide(view, listed, handlers);
}

function onSynced({ newRun, changed }) {
  drawLink();
  if (newRun || changed) replay(allDecisions());
  if (newRun) {
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    document.title = `Review of ${run.title}`;
    byId("title").textContent = run.title;
    document.querySelector("main").hidden = false;
    byId("search").value = "";
    view.terms = [];
    listed = run.pieces;
    // Carry on from the last decision, and not from a piece that was skipped on purpose.
    const last = standing.map(textsOf).findLast((texts) => texts.length);
    const from = last ? pieceOfText[last[0]] : 0;
    visit((nextOpen(from) ?? run.pieces[from]).id);
    byId("texts").focus();
  } else if (changed) {
    draw();
  }
}

// Moving

function visit(at, cursor = firstMatch(run.pieces[at])) {
  Object.assign(view, { at, cursor });
  byId("texts").scrollTop = 0;
  draw();
}

const matches = (folded) => view.terms.every((term) => folded.includes(term));

function firstMatch(piece) {
  return view.terms.length ? Math.max(0, piece.texts.findIndex((text) => matches(run.folded[text]))) : 0;
}

function visitLabel(name) {
  const pieces = run.pieces.filter(({ texts }) => texts.some((text) => verdicts[text] === name));
  const piece = pieces.find(({ id }) => id > view.at) ?? pieces[0];
  visit(piece.id, piece.texts.findIndex((text) => verdicts[text] === name));
  byId("texts").focus();
}

function step(by) {
  const piece = by > 0 ? listed.find(({ id }) => id > view.at) : listed.findLast(({ id }) => id < view.at);
  if (piece) visit(piece.id);
}

function nextOpen(from) {
  const open = listed.filter(({ id }) => summaries[id].open);
  return open.find(({ id }) => id >= from) ?? open[0];
}

function advance() {
  const piece = nextOpen(view.at + 1);
  if (piece) return visit(piece.id);
  tell(view.terms.length ? "Every matching piece is done." : "Every piece is done. Press E to export.");
  draw();
}

function point(position) {
  view.cursor = Math.max(0, Math.min(position, currentPiece().texts.length - 1));
  if (byId(`text-${view.cursor}`)) drawCursor(view.cursor);
  else drawTexts(currentPiece(), view, handlers);
}

function search() {
  view.terms = fold(byId("search").value).split(/\s+/).filter(Boolean);
  view.tab = "pieces";
  run.folded ??= run.texts.map(fold);
  const named = new Set([...labels.keys()].filter((name) => matches(fold(name))));
  listed = run.pieces.filter(({ texts }) => texts.some((text) => named.has(verdicts[text]) || matches(run.folded[text])));
  visit(listed.length && !listed.includes(currentPiece()) ? listed[0].id : view.at);
}

function openTab(tab) {
  view.tab = tab;
  byId("panel").scrollTop = 0;
  drawSide(view, listed, handlers);
}

// Deciding

/** Whether it was taken. None is while nothing can be saved, so that no work piles up at risk. */
function record(content, words) {
  if (link.fault) {
    tell("Nothing can be decided until saving works again.");
    return false;
  }
  submit(content);
  replay(allDecisions());
  drawLink();
  tell(words);
  return true;
}

function describe(decision) {
  const amount = plural(rowsIn(textsOf(decision)), "text");
  return { label: `${amount} labelled “${decision.label}”`, stray: `${amount} thrown out`, clear: `${amount} undecided again` }[decision.do];
}

/** Give `texts` a label, STRAY or null. `absent` are more texts, which this run lacks. */
function decide(texts, verdict, { alone = false, absent = [] } = {}) {
  const changing = texts.filter((text) => verdicts[text] !== verdict).map((text) => run.texts[text]);
  if (!changing.length) return true;
  const what = isLabel(verdict) ? { do: "label", label: verdict, alone } : { do: verdict ? "stray" : "clear" };
  const content = { ...what, texts: [...changing, ...absent] };
  return record(content, describe(content));
}

function labelPiece(name) {
  if (decide(textsToName(currentPiece()), name)) advance();
}

function accept(position) {
  const name = suggestions(currentPiece())[position];
  if (name !== undefined) labelPiece(name);
}

function namePiece() {
  const piece = currentPiece();
  askName({ title: "Name this piece", initial: summaries[piece.id].label ?? piece.name, piece }, labelPiece);
}

function nameText() {
  const text = currentText();
  askName({ title: "Name this text alone", initial: "", piece: currentPiece() }, (name) => decide([text], name, { alone: true }) && draw());
}

function renameLabel() {
  const old = [verdicts[currentText()], summaries[view.at].label].find(isLabel) ?? null;
  if (old === null) return tell("Go to a piece that has the label first.");
  askName({ title: `Rename “${old}”, or merge it into another label`, initial: old, piece: currentPiece(), except: old }, (name) => {
    const texts = [...verdicts.keys()].filter((text) => verdicts[text] === old);
    if (decide(texts, name, { absent: absentUnder(old) })) draw();
  });
}

function toggleStray() {
  const { open, label } = summaries[view.at];
  const text = currentText();
  if (decide([text], verdicts[text] !== STRAY ? STRAY : (own[text] ?? (open ? null : label)))) draw();
}

function throwOutPiece() {
  const piece = currentPiece();
  const texts = summaries[piece.id].open ? textsToName(piece) : piece.texts.filter((text) => !alone[text]);
  if (decide(texts, STRAY)) advance();
}

function clearPiece() {
  if (decide(currentPiece().texts, null)) draw();
}

/** Take back `target`, and show the place of `decision`, which is thereby undone or redone. */
function takeBack(target, decision, verb) {
  if (!record({ do: "undo", target: target.id }, `${verb}: ${describe(decision)}`)) return;
  const texts = textsOf(decision);
  const text = texts.find((text) => pieceOfText[text] === view.at) ?? texts[0];
  visit(pieceOfText[text], texts.length === 1 ? run.pieces[pieceOfText[text]].texts.indexOf(text) : 0);
}

// A decision with no text in this run is out of sight, so neither key touches it.
function undo() {
  const decision = standing.findLast((decision) => textsOf(decision).length);
  if (decision) takeBack(decision, decision, "Undone");
  else tell("There is nothing to undo.");
}

function redo() {
  const known = new Map(allDecisions().map((decision) => [decision.id, decision]));
  const last = standing.findLast(({ target }) => known.get(target)?.do !== "undo");
  const decision = known.get(last?.target);
  if (decision && textsOf(decision).length) takeBack(last, decision, "Redone");
  else tell("There is nothing to redo.");
}

// Exporting

function offerExport() {
  byId("export-about").replaceChildren(
    `Every input row, with the column ${run.column} filled for ${plural(labelledRows(), "text")}. To cluster again with these labels, add your other options (--text, --pairs, -k) to:`,
    element("code", {}, `ceil cluster FILE --labels ${run.column} --out DIR`),
  );
  byId("export").showModal();
}

async function download(format) {
  byId("export").close();
  tell("Exporting…");
  try {
    await sync();
    if (link.fault) throw new Error(link.fault);
    const href = URL.createObjectURL(await (await request(`/export.${format}`)).blob());
    element("a", { href, download: `labelled.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
    tell(`Exported labelled.${format}`);
  } catch (error) {
    tell(`Not exported. ${error.message}`);
  }
}

// Keys: what the footer shows, what it says, the keys, the action, and whether it may repeat.

const KEYS = [
  ["N", "Name", ["n"], namePiece],
  ["↓", "", ["ArrowDown", "j"], () => point(view.cursor + 1), true],
  ["↑", "Text", ["ArrowUp", "k"], () => point(view.cursor - 1), true],
  ["X", "Throw out", ["x", " "], toggleStray],
  ["T", "Name text", ["t"], nameText],
  ["←", "", ["ArrowLeft", "h"], () => step(-1), true],
  ["→", "Piece", ["ArrowRight", "l"], () => step(1), true],
  ["G", "Next open", ["g"], advance],
  ["D", "Discard piece", ["d"], throwOutPiece],
  ["C", "Clear", ["c"], clearPiece],
  ["R", "Rename or merge label", ["r"], renameLabel],
  ["U", "Undo", ["u"], undo],
  ["Y", "Redo", ["y"], redo],
  ["E", "Export", ["e"], offerExport],
];
const UNLISTED_KEYS = [
  [["Enter"], () => accept(0)],
  ...Array.from({ length: CHOICES }, (_, position) => [[`${position + 1}`], () => accept(position)]),
  [["PageDown"], () => point(view.cursor + 10), true],
  [["PageUp"], () => point(view.cursor - 10), true],
  [["Home"], () => point(0)],
  [["End"], () => point(Infinity)],
  [["/"], () => (byId("search").focus(), byId("search").select())],
  [["Escape"], leaveSearch],
];
const bindings = [...KEYS.map((entry) => entry.slice(2)), ...UNLISTED_KEYS];

function leaveSearch() {
  byId("texts").focus();
  if (!byId("search").value) return;
  byId("search").value = "";
  search();
}

/** On a layout with other letters, the Latin one in that place. */
function keyOf({ key, code }) {
  if (/^[^\0-\x7f]+$/.test(key) && code.startsWith("Key")) return code.at(-1).toLowerCase();
  return key.length === 1 ? key.toLowerCase() : key;
}

document.onkeydown = (event) => {
  if (!run || event.defaultPrevented || composing(event) || document.querySelector("dialog[open]")) return;
  let pressed = keyOf(event);
  if (event.target === byId("search")) {
    if (pressed === "Enter" && listed.length) byId("texts").focus();
    if (pressed === "Escape") leaveSearch();
    return;
  }
  if (event.target.matches("button") && [" ", "Enter"].includes(pressed)) return;
  if (event.ctrlKey || event.metaKey) pressed = { z: event.shiftKey ? "y" : "u" }[pressed];
  const [, action, repeats] = bindings.find(([keys]) => keys.includes(pressed)) ?? [];
  if (!action || event.altKey) return;
  event.preventDefault();
  // A key that is held down must not label piece after piece unseen.
  if (repeats || !event.repeat) action();
};

// A clicked button must not take the focus, or Enter would press it again.
document.onmousedown = (event) => {
  if (!event.target.closest("button") || event.target.closest("dialog")) return;
  event.preventDefault();
  byId("texts").focus({ preventScroll: true });
};
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.onmousedown = (event) => {
    const { left, right, top, bottom } = dialog.getBoundingClientRect();
    if (event.x < left || event.x > right || event.y < top || event.y > bottom) dialog.close();
  };
}
for (const button of byId("export").querySelectorAll("button")) button.onclick = () => download(button.value);
for (const tab of ["pieces", "labels"]) byId(`tab-${tab}`).onclick = () => openTab(tab);
byId("search").oninput = () => run && search();
for (const [shown, words, , action] of KEYS) {
  const act = () => run && action();
  const onclick = action === throwOutPiece ? singleClick(act) : act;
  byId("keys").append(element(words ? "button" : "button.paired", { tabIndex: -1, onclick }, key(shown), ` ${words}`));
}
window.onfocus = sync;
window.onhashchange = () => location.reload();
window.onbeforeunload = (event) => void (link.waiting.length && event.preventDefault());

recoverWaiting();
keepInSync();
