// What the decisions come to. Texts are known here by their index, and in decisions by themselves.

const STRAY = Symbol("stray");
const COLOURS = 12; // --c0 to --c11 in the report's style.css

/** The run under review, as the server sent it. */
let run;
/** For each text, its label, STRAY, or null while it is undecided. */
let verdicts;
/** For each text, whether it was named on its own, which says nothing of the rest of its group. */
let alone;
/** For each text, the label that it was given or named with on its own, or null. A stray keeps it. */
let own;
/** For each group: `open` counts its undecided texts, and `label` is its commonest, or null. */
let summaries;
/** Each label's `name`, `colour`, `rows` and `groups`, by name. It is `lone` if all its texts were named alone. */
let labels;
/** What each label that is gone was renamed to, or merged into. */
let renamed;
/** The decisions that are not undone, oldest first. */
let standing;

let indexOfText, groupOfText, indicesOfDecision;
const colours = new Map();

function adopt(data) {
  run = data;
  indexOfText = new Map(run.texts.map((text, index) => [text, index]));
  indicesOfDecision = new WeakMap();
  groupOfText = new Uint32Array(run.texts.length);
  run.groups.forEach((group, id) => {
    Object.assign(group, { id, rows: rowsIn(group.texts) });
    for (const text of group.texts) groupOfText[text] = id;
  });
}

const rowsIn = (texts) => texts.reduce((sum, text) => sum + run.counts[text], 0);
const isLabel = (verdict) => typeof verdict === "string";
const givenVerdict = (text) => (run.marks[text] === "stray" ? STRAY : run.known[text]);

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
  // Labels that differ only in case are one, in the latest spelling.
  const latest = new Map([...run.known, ...standing.map(({ label }) => label)].filter(isLabel).map((name) => [caseless(name), name]));
  const spelt = (verdict) => (isLabel(verdict) ? latest.get(caseless(verdict)) : verdict);
  verdicts = run.texts.map((_, text) => spelt(givenVerdict(text)));
  own = run.known.map(spelt);
  alone = run.marks.map((mark) => mark === "alone");
  renamed = new Map();
  const sizes = new Map();
  const count = (verdict, by) => sizes.set(verdict, (sizes.get(verdict) ?? 0) + by);
  for (const verdict of verdicts) count(verdict, 1);
  for (const decision of standing) {
    const verdict = { label: spelt(decision.label), stray: STRAY, clear: null }[decision.do];
    const before = new Set();
    for (const text of textsOf(decision)) {
      before.add(verdicts[text]);
      count(verdicts[text], -1);
      count(verdict, 1);
      giveVerdict(text, verdict, decision);
    }
    // The file has no word for renaming: it is a decision that moves all of one label's texts.
    const [old] = before;
    if (isLabel(verdict) && !decision.alone && before.size === 1 && isLabel(old) && !sizes.get(old)) follow(old, verdict);
  }
  labels = new Map();
  summaries = run.groups.map(summarise);
}

function giveVerdict(text, verdict, decision) {
  const was = verdicts[text];
  verdicts[text] = verdict;
  if (verdict === STRAY) return;
  // A text's own label stays its own when it is renamed, or when the text is put back.
  const stays = isLabel(verdict) && (isLabel(was) || decision.texts.length === 1);
  alone[text] = Boolean(decision.alone) || (stays && alone[text]);
  own[text] = alone[text] || (stays && own[text] !== null) ? verdict : null;
}

/** Whatever still goes by the `old` name takes the new one: strays' own labels, and clusters. */
function follow(old, name) {
  own = own.map((label) => (label === old ? name : label));
  for (const [earlier, label] of renamed) if (label === old) renamed.set(earlier, name);
  renamed.set(old, name);
}

const nameToday = (name) => (labels.has(name) ? name : (renamed.get(name) ?? name));

function summarise(group) {
  const labelled = group.texts.filter((text) => isLabel(verdicts[text]));
  for (const [name, rows] of rowsByLabel(labelled)) {
    if (!colours.has(name)) colours.set(name, colours.size % COLOURS);
    if (!labels.has(name)) labels.set(name, { name, colour: colours.get(name), rows: 0, groups: 0, lone: true });
    labels.get(name).rows += rows;
    labels.get(name).groups++;
  }
  for (const text of labelled) if (!alone[text]) labels.get(verdicts[text]).lone = false;
  return summaryOf(group.texts);
}

function summaryOf(texts) {
  const open = texts.filter((text) => verdicts[text] === null).length;
  const allAlone = texts.every((text) => alone[text] && isLabel(verdicts[text]));
  const telling = texts.filter((text) => isLabel(verdicts[text]) && (allAlone || !alone[text]));
  const [commonest] = [...rowsByLabel(telling)].sort((a, b) => b[1] - a[1]);
  return { open, label: commonest?.[0] ?? null };
}

function rowsByLabel(texts) {
  const rows = new Map();
  for (const text of texts) rows.set(verdicts[text], (rows.get(verdicts[text]) ?? 0) + run.counts[text]);
  return rows;
}

/** What naming a group labels: its undecided texts or, once it has none, those under its label. */
function textsToName(texts) {
  const { open, label } = summaryOf(texts);
  return texts.filter((text) => verdicts[text] === (open ? null : (label ?? STRAY)));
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
