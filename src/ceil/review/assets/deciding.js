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

function labelGroup(name) {
  if (decide(textsToName(currentGroup()), name)) advance();
}

function accept(position) {
  const name = suggestions(currentGroup())[position];
  if (name !== undefined) labelGroup(name);
}

function nameGroup() {
  const group = currentGroup();
  askName({ title: "Name this group", initial: summaries[group.id].label ?? group.name, group }, labelGroup);
}

function nameText() {
  const text = currentText();
  askName({ title: "Name this text alone", initial: "", group: currentGroup() }, (name) => decide([text], name, { alone: true }) && draw());
}

function renameLabel() {
  const old = [verdicts[currentText()], summaries[view.at].label].find(isLabel) ?? null;
  if (old === null) return tell("Go to a group that has the label first.");
  const under = (label) => [...verdicts.keys()].filter((text) => verdicts[text] === label);
  const meant = new Set(under(old));
  askName({ title: `Rename “${old}”, or merge it into another label`, initial: old, group: currentGroup(), except: old }, (name) => {
    // Another tab may have been quicker while the dialog was open.
    const label = nameToday(old);
    const texts = under(label);
    if (!texts.length) return tell(`Not renamed: another tab has just taken “${old}” off its texts.`);
    if (label !== old && !texts.every((text) => meant.has(text))) {
      return tell(`Not renamed: another tab has just merged “${old}” into “${label}”.`);
    }
    if (decide(texts, name, { absent: absentUnder(label) })) draw();
  });
}

function toggleStray() {
  const { open, label } = summaries[view.at];
  const text = currentText();
  if (decide([text], verdicts[text] !== STRAY ? STRAY : (own[text] ?? (open ? null : label)))) draw();
}

function throwOutGroup() {
  const group = currentGroup();
  const texts = summaries[group.id].open ? textsToName(group) : group.texts.filter((text) => !alone[text]);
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
