// Where the person is in the audit, what each key does, and the wiring.

const view = {
  /** The number of the row on the screen, or null where none is left. */
  row: null,
  /** The codes that the typed letters leave, and the one that Enter gives, or −1. */
  offers: [],
  chosen: -1,
  /** Why the results could not be written, or null. */
  failure: null,
};
const field = byId("name");
const tell = (words) => setText("last", words);
const frontRow = () => [...audit.rows.values()].find(({ label }) => label === null)?.row ?? null;
/** The rows that have an answer, then the first that has none. Those after it stay unseen. */
const reachable = () => [...[...audit.rows.values()].filter(({ label }) => label !== null).map(({ row }) => row), frontRow()];

function draw() {
  drawLink();
  drawSummary();
  drawRow(audit.rows.get(view.row), reachable().indexOf(view.row));
  drawShares();
  for (const { button, isPossible } of MOVES) button.disabled = !isPossible();
}

function onSynced({ about, refused }) {
  if (!audit.rows.has(view.row)) view.row = frontRow();
  if (about) {
    document.title = byId("title").textContent = `Audit of ${about.title}`;
    document.querySelector("main").hidden = byId("finish").hidden = false;
    field.focus({ preventScroll: true });
    offer();
  }
  if (refused) tell(`Not saved, as the results have changed meanwhile: ${plural(refused, "label")}.`);
  draw();
}

// Finding a code

/** The same list for every row. The person's own labels come last, so that a new one changes no code's digit. */
function allCodes() {
  const { codes, own_labels, no_answer } = audit.about;
  const known = new Set([no_answer, ...codes.map(({ name }) => name)].map(fold));
  const given = new Set([...own_labels, ...[...audit.rows.values()].map(({ label }) => label)]);
  const own = [...given].filter((name) => name && !known.has(fold(name)) && known.add(fold(name)));
  return [...codes.toSorted(byName), ...own.map((name) => ({ name, about: "Your own label" }))];
}

/** How well the folded letters fit a code, from 0 for the best, or −1. Its name counts before its definition. */
function fit(typed, { name, about }) {
  const [words, own] = [typed.split(" "), fold(name)];
  const opens = (text) => words.every((word) => new RegExp(`(?<![\\p{L}\\p{N}])${literally(word)}`, "u").test(text));
  return [own === typed, own.startsWith(typed), opens(own), words.every((word) => own.includes(word)), opens(`${own} ${fold(about)}`)].indexOf(true);
}

function offer() {
  const name = tidyName(field.value);
  view.offers = allCodes();
  view.chosen = -1;
  if (name) {
    const codes = [...view.offers, { name: audit.about.no_answer, about: "Left out of the shares" }];
    const found = codes.map((code) => ({ ...code, rank: fit(fold(name), code) })).filter(({ rank }) => rank >= 0);
    view.offers = found.sort((a, b) => a.rank - b.rank);
    // A new label is never chosen already, or a slip of the finger would make one.
    if (found.length) view.chosen = 0;
    if (found[0]?.rank !== 0) view.offers.push({ name, about: "New label: ↑, then Enter", isNew: true });
  }
  drawCodes(view.offers, view.chosen, give);
}

function choose(by) {
  const count = view.offers.length;
  view.chosen = (Math.max(view.chosen, by < 0 ? 0 : -1) + by + count) % count;
  drawCodes(view.offers, view.chosen, give);
}

/** The code that a digit gives, unless the digit belongs to the typed name, as all do after a leading space. */
function codeOfDigit(digit) {
  const typed = field.value;
  const continues = typed && (/^\s|[\s\d]$/.test(typed) || view.offers.some(({ name }) => fold(name).includes(fold(typed + digit))));
  const code = view.offers[digit - 1];
  return continues || code?.isNew ? undefined : code;
}

// Answering and moving

function visit(row) {
  view.row = row;
  field.value = "";
  offer();
  draw();
}

function give(label) {
  const own = audit.rows.get(view.row);
  if (!own || audit.stage !== "open") return;
  if (label !== own.label) submit(own, label);
  tell(`${label ? `Labelled “${label}”` : "Skipped"}: ${own.text}`);
  visit(frontRow());
}

function accept() {
  if (view.chosen >= 0) give(view.offers[view.chosen].name);
  else if (view.offers[0]?.isNew) {
    choose(1);
    tell("No code fits these letters. Enter again makes a new label, and Esc clears them.");
  }
}

function step(by) {
  const rows = reachable();
  visit(rows[rows.indexOf(view.row) + by]);
}

async function finish() {
  if (audit.stage !== "open") return;
  view.failure = null;
  audit.stage = "finishing";
  drawLink();
  await finishAudit().catch((error) => (view.failure = `The results were not written. ${error.message}`));
  document.body.classList.toggle("finished", audit.stage === "finished");
  drawnShares = undefined;
  draw();
}

/** Their keys work while nothing is typed. */
const MOVES = [
  ["0", "0", "No answer", () => give(audit.about.no_answer), () => view.row !== null],
  ["-", "-", "Skip", () => give(""), () => view.row !== null && !audit.rows.get(view.row).label],
  ["ArrowLeft", "←", "Back", () => step(-1), () => reachable().indexOf(view.row) > 0],
  ["ArrowRight", "→", "Forward", () => step(1), () => view.row !== frontRow()],
  ["End", "End", "Newest", () => visit(frontRow()), () => view.row !== frontRow()],
].map(([pressed, shown, words, action, isPossible]) => {
  const onclick = ({ detail }) => (detail < 2 || pressed.startsWith("Arrow")) && action();
  return { pressed, action, isPossible, button: element("button", { tabIndex: -1, onclick }, key(shown), ` ${words}`) };
});

function actionOf(pressed) {
  const move = !field.value && MOVES.find((own) => own.pressed === pressed);
  if (move) return () => move.isPossible() && move.action();
  const code = /^[1-9]$/.test(pressed) && codeOfDigit(pressed);
  if (code) return () => give(code.name);
  const scroll = (by) => () => byId("text").scrollBy(0, 0.8 * by * byId("text").clientHeight);
  return {
    Enter: accept,
    Escape: () => visit(view.row),
    ArrowDown: () => choose(1),
    ArrowUp: () => choose(-1),
    PageDown: scroll(1),
    PageUp: scroll(-1),
  }[pressed];
}

document.onkeydown = (event) => {
  const { key: pressed, target } = event;
  if (!audit.about || audit.stage !== "open" || composing(event) || event.altKey) return;
  if (event.ctrlKey || event.metaKey) return void (pressed === "Enter" && finish());
  // What was reached with Tab keeps its own keys.
  if (target.matches("#finish, #panel") && !/^\S$/u.test(pressed)) return;
  if (pressed !== "Tab" && pressed !== "Shift") field.focus({ preventScroll: true });
  const action = actionOf(pressed);
  if (!action) return;
  event.preventDefault();
  // A key that is held down must not label row after row unseen.
  if (!event.repeat || /^(Arrow|Page)/.test(pressed)) action();
};
// A click leaves the keys with the field.
document.onmousedown = (event) => void (event.target.closest("button, #codes li") && event.preventDefault());
field.oninput = offer;
byId("finish").onclick = finish;
byId("moves").append(...MOVES.map(({ button }) => button));
tell("A digit gives that code. Or type a few letters, then Enter.");
window.onhashchange = () => location.reload();
window.onbeforeunload = (event) => void (audit.waiting.length && event.preventDefault());

sync();
