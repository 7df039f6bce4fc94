// Where the person is, what each key does, and the wiring.

const view = { at: 0, cursor: 0, tab: "groups", terms: [], beforeSearch: null };
/** The groups that the search leaves. */
let listed;

const currentGroup = () => run.groups[view.at];
const currentText = () => currentGroup().texts[view.cursor];
const tell = (words) => (byId("last").textContent = words);
const handlers = { visit, visitLabel, point, toggleStray, readText };

function draw() {
  drawLink();
  drawSummary();
  drawGroup(currentGroup(), accept);
  drawTexts(currentGroup(), view, handlers);
  drawSide(view, listed, handlers);
}

function onSynced({ data, changed, overruled }) {
  if (data) showRun(data);
  else if (changed) {
    replay(allDecisions());
    draw();
  }
  drawLink();
  refreshNaming(Boolean(data || changed));
  if (overruled) tell(`A decision was saved late. Of its texts, ${whole(overruled)} kept what was decided after it.`);
  else if (!isFitting() && byId("last").textContent.startsWith("Learning")) tell("");
}

/** The first groups, or new ones. The person stays with the texts that they were looking at. */
function showRun(data) {
  const [group, cursor] = run ? [currentGroup().texts, currentText()] : [[]];
  const [texts, learnt] = [run?.texts, run && data.n_learnt !== null];
  adopt(data);
  replay(allDecisions());
  document.title = `Review of ${run.title}`;
  byId("title").textContent = run.title;
  document.querySelector("main").hidden = false;
  view.beforeSearch = null;
  listed = matchingGroups();
  const typical = group.map((text) => indexOfText.get(texts[text])).findLast((text) => text !== undefined);
  if (typical !== undefined) {
    const at = groupOfText[typical];
    visit(at, Math.max(0, run.groups[at].texts.indexOf(indexOfText.get(texts[cursor]))));
  } else {
    // Carry on from the last decision, and not from a group that was skipped on purpose.
    const last = standing.map(textsOf).findLast((texts) => texts.length);
    const from = last ? groupOfText[last[0]] : 0;
    visit((nextOpen(from) ?? run.groups[from]).id);
  }
  if (document.activeElement !== byId("search")) byId("texts").focus({ preventScroll: true });
  if (!texts && byId("search").value) search();
  if (!texts && draft) resumeNaming();
  if (learnt) tell("Learnt. The open groups, their order and their suggested labels are new.");
}

// Moving

function visit(at, cursor = firstMatch(run.groups[at])) {
  Object.assign(view, { at, cursor });
  byId("texts").scrollTop = 0;
  draw();
}

const matches = (folded) => view.terms.every((term) => folded.search(term) >= 0);

function firstMatch(group) {
  return view.terms.length ? Math.max(0, group.texts.findIndex((text) => matches(run.folded[text]))) : 0;
}

function visitLabel(name) {
  const groups = run.groups.filter(({ texts }) => texts.some((text) => verdicts[text] === name));
  const group = groups.find(({ id }) => id > view.at) ?? groups[0];
  visit(group.id, group.texts.findIndex((text) => verdicts[text] === name));
  byId("texts").focus();
}

function step(by) {
  const group = by > 0 ? listed.find(({ id }) => id > view.at) : listed.findLast(({ id }) => id < view.at);
  if (group) visit(group.id);
}

function nextOpen(from) {
  const open = listed.filter(({ id }) => summaries[id].open);
  return open.find(({ id }) => id >= from) ?? open[0];
}

function advance() {
  const group = nextOpen(view.at + 1);
  if (group) return visit(group.id);
  tell(view.terms.length ? "Every matching group is done." : "Every group is done. Press E to export, or A to learn.");
  draw();
}

function point(position) {
  view.cursor = Math.max(0, Math.min(position, currentGroup().texts.length - 1));
  if (byId(`text-${view.cursor}`)) drawCursor(view.cursor);
  else drawTexts(currentGroup(), view, handlers);
}

function readText() {
  byId("whole-text").replaceChildren(...highlight(run.texts[currentText()], view.terms));
  byId("reading").showModal();
  byId("whole-text").scrollTop = 0;
}

function matchingGroups() {
  if (!view.terms.length) return run.groups;
  run.folded ??= run.texts.map(fold);
  const named = new Set([...labels.keys()].filter((name) => matches(fold(name))));
  return run.groups.filter(({ texts }) => texts.some((text) => named.has(verdicts[text]) || matches(run.folded[text])));
}

/** A search only previews its matches. Until the person goes to one, they can get back to their place. */
function search() {
  const { at, cursor } = (view.beforeSearch ??= { at: view.at, cursor: view.cursor });
  // The last word may be half typed.
  view.terms = parseQuery(byId("search").value.replace(/[\p{L}\p{N}\p{M}]$/u, "$&*")).map(({ pattern }) => pattern);
  view.tab = "groups";
  listed = matchingGroups();
  if (view.terms.length && listed.length) visit(listed.includes(run.groups[at]) ? at : listed[0].id);
  else visit(at, cursor);
}

function openTab(tab) {
  view.tab = tab;
  byId("panel").scrollTop = 0;
  drawSide(view, listed, handlers);
}

// Keys: what the footer shows, what it says, the keys, the action, and whether it may repeat.

const KEYS = [
  ["N", "Name", ["n"], nameGroup],
  ["↓", "", ["ArrowDown", "j"], () => point(view.cursor + 1), true],
  ["↑", "Text", ["ArrowUp", "k"], () => point(view.cursor - 1), true],
  ["X", "Throw out", ["x", " "], toggleStray],
  ["T", "Name text", ["t"], nameText],
  ["O", "Read all", ["o"], readText],
  ["←", "", ["ArrowLeft", "h"], () => step(-1), true],
  ["→", "Group", ["ArrowRight", "l"], () => step(1), true],
  ["G", "Next open", ["g"], advance],
  ["D", "Discard group", ["d"], throwOutGroup],
  ["C", "Clear", ["c"], clearGroup],
  ["R", "Rename or merge", ["r"], renameLabel],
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
  [["a"], learn],
  [["/"], () => (byId("search").focus(), byId("search").select())],
  [["Escape"], leaveSearch],
];
const bindings = [...KEYS.map((entry) => entry.slice(2)), ...UNLISTED_KEYS];

function leaveSearch() {
  if (byId("search").value) {
    byId("search").value = "";
    search();
  }
  view.beforeSearch = null;
  byId("texts").focus();
}

/** On a layout with other letters, the Latin one in that place. */
function keyOf({ key, code }) {
  if (/^[^\0-\x7f]+$/.test(key) && code.startsWith("Key")) return code.at(-1).toLowerCase();
  return key.length === 1 ? key.toLowerCase() : key;
}

/** Until the groups have come, a name is taken down for its dialog, and the search box can be had. */
function typeAhead(event) {
  if (event.target === byId("search") || event.ctrlKey || event.metaKey || event.altKey) return;
  const [pressed, typed] = [keyOf(event), draft?.typed ?? ""];
  const kind = { n: "group", t: "text", r: "label" }[pressed];
  if (!draft && pressed === "/") byId("search").focus();
  else if (!draft && kind) keepDraft({ kind });
  else if (draft && pressed === "Escape") keepDraft(null);
  else if (draft && pressed === "Backspace") keepDraft({ ...draft, typed: typed.replace(/.$/u, "") });
  else if (draft && /^.$/u.test(event.key)) keepDraft({ ...draft, typed: typed + event.key });
  else return;
  event.preventDefault();
}

// A key that is held down belongs where it was pressed: N must not type itself into its dialog.
let pressedIn;
document.addEventListener("keydown", (event) => {
  const place = event.target.closest("dialog, #search");
  if (!event.repeat) pressedIn = place;
  else if (place !== pressedIn) event.preventDefault(), event.stopPropagation();
}, { capture: true });

document.onkeydown = (event) => {
  if (event.defaultPrevented || composing(event) || document.querySelector("dialog[open]")) return;
  if (!run) return typeAhead(event);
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
  // A key that is held down must not label group after group unseen.
  if (repeats || !event.repeat) action();
};

// A double click is one click. Its second half would put the text back, decide the next group
// unseen, or close the dialog that the first has opened. Only moving may be repeated so fast.
for (const type of ["mousedown", "click"]) {
  const ignoreSecond = (event) => {
    const { target, detail } = event;
    if (detail < 2 || target.closest("[data-repeats], input, .text")) return;
    if (!target.closest("button, dialog")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  document.addEventListener(type, ignoreSecond, { capture: true });
}
// A clicked button must not take the focus, or Enter would press it again.
document.onmousedown = (event) => {
  if (!event.target.closest("button") || event.target.closest("dialog")) return;
  event.preventDefault();
  byId("texts").focus({ preventScroll: true });
};
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.onmousedown = (event) => {
    const { left, right, top, bottom } = dialog.getBoundingClientRect();
    if (event.x >= left && event.x <= right && event.y >= top && event.y <= bottom) return;
    // A stray click does not give up what was typed.
    if (draft?.typed) event.preventDefault();
    else closeDialog(dialog);
  };
}
for (const button of byId("export").querySelectorAll("button")) button.onclick = () => download(button.value);
for (const tab of ["groups", "labels"]) byId(`tab-${tab}`).onclick = () => openTab(tab);
byId("search").oninput = () => run && search();
byId("search").onblur = () => (view.beforeSearch = null);
byId("learn").onclick = learn;
byId("close").onclick = () => byId("reading").close();
for (const [shown, words, , action, repeats] of KEYS) {
  const button = element(words ? "button" : "button.paired", { tabIndex: -1, onclick: () => run && action() }, key(shown), ` ${words}`);
  button.toggleAttribute("data-repeats", Boolean(repeats));
  byId("keys").append(button);
}
window.onfocus = () => sync();
new ResizeObserver(markCutTexts).observe(byId("texts"));
window.onhashchange = () => location.reload();
window.onbeforeunload = (event) => void ((link.waiting.length || draft?.typed) && event.preventDefault());
// A reload leaves the person in the search box, if they were typing there.
const QUERY_KEY = `${storagePrefix}query`;
window.onpagehide = () =>
  withStorage(() => sessionStorage.setItem(QUERY_KEY, JSON.stringify(document.activeElement === byId("search") ? byId("search").value : null)));
const query = withStorage(() => JSON.parse(sessionStorage.getItem(QUERY_KEY)));
if (query !== null) Object.assign(byId("search"), { value: query }).focus();

sync();
