// What the decisions come to. Texts are known here by their index, and in decisions by themselves.

const STRAY = Symbol("stray");
const COLOURS = 12; // --c0 to --c11 in the report's style.css

/** The run under review, as the server sent it. */
let run;
/** For each text, its label, STRAY, or null while it is undecided. */
let verdicts;
/** For each text, whether it was named on its own, which says nothing of the rest of its piece. */
let alone;
/** For each text, the label that it was given or named with on its own, or null. A stray keeps it. */
let own;
/** For each piece: `open` counts its undecided texts, and `label` is its commonest, or null. */
let summaries;
/** Each label's `name`, `colour`, `rows` and `pieces`, by name. */
let labels;
/** The decisions that are not undone, oldest first. */
let standing;

let indexOfText, pieceOfText, indicesOfDecision;
const colours = new Map();

function adopt(data) {
  run = data;
  indexOfText = new Map(run.texts.map((text, index) => [text, index]));
  indicesOfDecision = new WeakMap();
  pieceOfText = new Uint32Array(run.texts.length);
  run.pieces.forEach((piece, id) => {
    Object.assign(piece, { id, rows: rowsIn(piece.texts) });
    for (const text of piece.texts) pieceOfText[text] = id;
  });
}

const rowsIn = (texts) => texts.reduce((sum, text) => sum + run.counts[text], 0);
const isLabel = (verdict) => typeof verdict === "string";

/** Those of a decision's texts that this run has. */
function textsOf(decision) {
  if (!indicesOfDecision.has(decision)) {
    const found = (decision.texts ?? []).map((text) => indexOfText.get(text));
    indicesOfDecision.set(decision, found.filter((index) => index !== undefined));
  }
  return indicesOfDecision.get(decision);
}

/** As journal.py does, on top of the labels that the run was given. */
function replay(decisions) {
  const undone = new Set();
  standing = [];
  for (const decision of decisions.toReversed()) {
    if (undone.has(decision.id)) continue;
    if (decision.do === "undo") undone.add(decision.target);
    standing.push(decision);
  }
  standing.reverse();
  verdicts = run.known.slice();
  own = run.known.slice();
  alone = new Uint8Array(verdicts.length);
  for (const decision of standing) {
    const verdict = { label: decision.label, stray: STRAY, clear: null }[decision.do];
    for (const text of textsOf(decision)) giveVerdict(text, verdict, decision.alone);
  }
  labels = new Map();
  summaries = run.pieces.map(summarise);
}

function giveVerdict(text, verdict, namedAlone) {
  if (verdict !== STRAY) {
    // A text's own label stays its own when it is renamed, or when the text is put back.
    const stays = isLabel(verdict) && own[text] !== null && (isLabel(verdicts[text]) || verdict === own[text]);
    own[text] = namedAlone || stays ? verdict : null;
    alone[text] = namedAlone || (stays && alone[text]);
  }
  verdicts[text] = verdict;
}

function summarise(piece) {
  const labelled = piece.texts.filter((text) => isLabel(verdicts[text]));
  for (const [name, rows] of rowsByLabel(labelled)) {
    if (!colours.has(name)) colours.set(name, colours.size % COLOURS);
    if (!labels.has(name)) labels.set(name, { name, colour: colours.get(name), rows: 0, pieces: 0 });
    labels.get(name).rows += rows;
    labels.get(name).pieces++;
  }
  const open = piece.texts.filter((text) => verdicts[text] === null).length;
  const allAlone = piece.texts.every((text) => alone[text] && isLabel(verdicts[text]));
  const telling = labelled.filter((text) => allAlone || !alone[text]);
  const [commonest] = [...rowsByLabel(telling)].sort((a, b) => b[1] - a[1]);
  return { open, label: commonest?.[0] ?? null };
}

function rowsByLabel(texts) {
  const rows = new Map();
  for (const text of texts) rows.set(verdicts[text], (rows.get(verdicts[text]) ?? 0) + run.counts[text]);
  return rows;
}

/** What naming a piece labels: its undecided texts or, once it has none, those under its label. */
function textsToName(piece) {
  const { open, label } = summaries[piece.id];
  return piece.texts.filter((text) => verdicts[text] === (open ? null : (label ?? STRAY)));
}

/** The texts that earlier decisions put under `label`, and that this run lacks. */
function absentUnder(label) {
  const last = new Map();
  for (const decision of standing) {
    for (const text of decision.texts ?? []) if (!indexOfText.has(text)) last.set(text, decision.label);
  }
  return [...last.keys()].filter((text) => last.get(text) === label);
}

const caseless = (name) => name.toLowerCase().replaceAll("ß", "ss").replaceAll("ς", "σ");

/** The label that differs from `name` at most in case, if there is one; else `name`. */
function spelling(name) {
  if (labels.has(name)) return name;
  return [...labels.keys()].find((other) => caseless(other) === caseless(name)) ?? name;
}
