// What the person can decide, and what comes of it: learning and the export.

/** Whether this tab has asked for a round of learning, and has had no answer yet. */
let askedToLearn = false;
const isFitting = () => askedToLearn || link.learning.fitting;

/** Why nothing may be decided now, or null: work must not pile up at risk, nor land on a group unseen. */
function obstacle() {
  if (link.fault) return "Nothing can be decided until saving works again.";
  return isFitting() ? "Nothing can be decided while ceil is learning." : null;
}

/** Whether it was taken. */
function record(content, words) {
  tell(obstacle() ?? words);
  if (obstacle()) return false;
  submit(content);
  replay(allDecisions());
  drawLink();
  return true;
}

function describe(decision) {
  const amount = plural(rowsIn(textsOf(decision)), "text");
  return { label: `${amount} labelled “${decision.label}”`, stray: `${amount} thrown out`, clear: `${amount} undecided again` }[decision.do];
}

/** Give `texts` a label, STRAY or null. `absent` are more texts, which this run lacks. */
function decide(texts, verdict, { alone = false, absent = [] } = {}) {
  const changing = texts.filter((text) => verdicts[text] !== verdict).map((text) => run.texts[text]);
  if (!changing.length) {
    tell(obstacle() ?? "It is so already. Nothing was changed.");
    return !obstacle();
  }
  const what = isLabel(verdict) ? { do: "label", label: verdict, alone } : { do: verdict ? "stray" : "clear" };
  const content = { ...what, texts: [...changing, ...absent] };
  return record(content, describe(content));
}

function accept(position) {
  const name = suggestions(currentGroup())[position];
  if (name !== undefined && decide(textsToName(currentGroup().texts), name)) advance();
}

// Naming. A round of learning or a new run may come while a name is typed. So it is for the texts
// that were on the screen when the dialog opened, whichever groups have them by then.

const spelt = (texts) => texts.map((text) => run.texts[text]);
const indices = (texts) => texts.map((text) => indexOfText.get(text)).filter((text) => text !== undefined);
const textsUnder = (label) => [...verdicts.keys()].filter((text) => verdicts[text] === label);
const GONE = "Not named: the folder has been clustered again, without these texts.";

const NAMINGS = {
  group: ({ texts }) => ({
    title: "Name this group",
    initial: summaries[view.at].label ?? currentGroup().name,
    accept(name) {
      if (!indices(texts).length) return GONE;
      decide(textsToName(indices(texts)), name);
      advance();
    },
  }),
  text: ({ texts }) => ({
    title: "Name this text alone",
    initial: "",
    accept(name) {
      if (!indices(texts).length) return GONE;
      decide(indices(texts), name, { alone: true });
      draw();
    },
  }),
  label: ({ texts: meant, label: old }) => ({
    title: `Rename “${old}”, or merge it into another label`,
    initial: old,
    except: old,
    accept(name) {
      // Another tab may have been quicker while the dialog was open.
      const label = nameToday(old);
      const texts = textsUnder(label);
      if (!texts.length) return `Not renamed: another tab has just taken “${old}” off its texts.`;
      const before = new Set(indices(meant));
      if (label !== old && !texts.every((text) => before.has(text))) {
        return `Not renamed: another tab has just merged “${old}” into “${label}”.`;
      }
      decide(texts, name, { absent: absentUnder(label) });
      draw();
    },
  }),
};

/** What a name of this kind would be for, where the person now is. */
function aboutHere(kind) {
  if (kind === "text") return { kind, texts: spelt([currentText()]) };
  const label = [verdicts[currentText()], summaries[view.at].label].find(isLabel);
  // With no label to rename, the name that follows the key is the group's.
  if (kind === "group" || label === undefined) return { kind: "group", texts: spelt(currentGroup().texts) };
  return { kind, label, texts: spelt(textsUnder(label)) };
}

const startNaming = (about) => askName(about, NAMINGS[about.kind](about));
const [nameGroup, nameText, renameLabel] = ["group", "text", "label"].map((kind) => () => startNaming(aboutHere(kind)));

/** Open the dialog that a reload has closed, or that was asked for before the groups came. */
function resumeNaming() {
  const [text] = draft.kind === "label" ? [] : indices(draft.texts ?? []).slice(-1);
  if (text !== undefined) {
    const at = groupOfText[text];
    visit(at, draft.kind === "text" ? run.groups[at].texts.indexOf(text) : 0);
  }
  startNaming(draft.texts ? draft : { ...aboutHere(draft.kind), typed: draft.typed });
}

function toggleStray() {
  const { open, label } = summaries[view.at];
  const text = currentText();
  if (decide([text], verdicts[text] !== STRAY ? STRAY : (own[text] ?? (open ? null : label)))) draw();
}

function throwOutGroup() {
  const group = currentGroup();
  const texts = summaries[group.id].open ? textsToName(group.texts) : group.texts.filter((text) => !alone[text]);
  if (decide(texts, STRAY)) advance();
}

function clearGroup() {
  if (decide(currentGroup().texts, null)) draw();
}

/** Take back `target`, and show the place of `decision`, which is thereby undone or redone. */
function takeBack(target, decision, verb) {
  const [texts, before, words] = [textsOf(decision), verdicts, describe(decision)];
  if (!record({ do: "undo", target: target.id }, `${verb}: ${words}`)) return;
  const same = texts.filter((text) => verdicts[text] === before[text]);
  if (same.length) {
    const given = same.every((text) => before[text] !== null && before[text] === givenVerdict(text));
    const reason = given ? "that came with the input too. C clears a group." : "an earlier decision says the same.";
    const outcome = same.length < texts.length ? `${verb}: ${words}, but for ${plural(rowsIn(same), "text")}` : `Still ${words}`;
    tell(`${outcome}: ${reason}`);
  }
  const text = texts.find((text) => groupOfText[text] === view.at) ?? texts[0];
  visit(groupOfText[text], texts.length === 1 ? run.groups[groupOfText[text]].texts.indexOf(text) : 0);
}

// A decision with no text in this run is out of sight, so neither key touches it.
function undo() {
  const decision = standing.findLast((decision) => textsOf(decision).length);
  if (decision) takeBack(decision, decision, "Undone");
  else if (verdicts.some((verdict) => verdict !== null)) tell("There is nothing to undo: what is decided came with the input. C clears a group.");
  else tell("There is nothing to undo.");
}

function redo() {
  const known = new Map(allDecisions().map((decision) => [decision.id, decision]));
  const last = standing.findLast(({ target }) => known.get(target)?.do !== "undo");
  const decision = known.get(last?.target);
  if (decision && textsOf(decision).length) takeBack(last, decision, "Redone");
  else tell("There is nothing to redo.");
}

// Learning

async function learn() {
  if (obstacle()) return tell(obstacle());
  if (!labels.size) return tell("There is nothing to learn from yet. Name a few groups first.");
  askedToLearn = true;
  tell(`Learning from ${plural(labelledRows(), "labelled text")}…`);
  drawLink();
  await sync({ learn_at: run.texts[currentText()] });
  askedToLearn = false;
  drawLink();
}

// Exporting

function offerExport() {
  const { results } = link.learning;
  const others = results ? `The rows with ceil's labels for all texts are in ${results}.` : "To have ceil label the others, learn first.";
  byId("export-about").textContent =
    `Every input row, with your own labels in the column ${run.column}: ${plural(labelledRows(), "text")} so far. ${others}`;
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
