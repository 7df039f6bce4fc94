// The dialog in which a name is typed, or picked from the labels so far. Only the person closes it,
// as the rest of what they type would run as shortcuts.

const MOST_NAMES = 8;
const DRAFT_KEY = `${storagePrefix}draft`;

/**
 * The name that is being given, or null. Its `kind` is one of `NAMINGS`, and it has the `texts` that
 * it is for, a `label` if that is being renamed, and what was `typed`, if anything. It outlives a reload.
 */
let draft = withStorage(() => JSON.parse(sessionStorage.getItem(DRAFT_KEY)));
/** Brings the open dialog up to date with the labels, and with whether a name can be taken now. */
let refreshNaming = () => {};

function keepDraft(next) {
  draft = next;
  withStorage(() => sessionStorage.setItem(DRAFT_KEY, JSON.stringify(draft)));
}

/** `accept` gets the name, and returns why it cannot be taken, if so. `except` is a label that is being renamed. */
function askName(about, { title, initial, except = null, accept }) {
  const [dialog, input, list, status] = ["naming", "name", "names", "naming-status"].map(byId);
  let names, chosen, refusal;

  function offer(wanted) {
    const own = tidyName(input.value);
    const same = spelling(own) === except ? own : spelling(own);
    const found = completions(draft.typed ? own : "", currentGroup(), except).filter((name) => name !== same).slice(0, MOST_NAMES);
    names = own ? [same, ...found] : found;
    choose(Math.max(0, names.indexOf(wanted)));
  }

  function choose(position) {
    chosen = position;
    list.replaceChildren(
      ...names.map((name, place) => {
        const known = labels.get(name);
        const effect = name === except ? "Keep" : known ? `Merge with ${plural(known.rows, "text")}` : except === null ? "New label" : "Rename";
        return element(
          known ? "li.entry.done" : "li.entry",
          { id: `name-${place}`, role: "option", ariaSelected: place === chosen, onclick: () => finish(name) },
          known ? swatch(known) : element("span.swatch"),
          single(name),
          element("span.number", {}, effect),
        );
      }),
    );
    input.setAttribute("aria-activedescendant", `name-${chosen}`);
  }

  function finish(name) {
    // What was typed stays on the screen until it can be saved.
    if (name === undefined || obstacle()) return;
    refusal = accept(name);
    if (!refusal) return closeDialog(dialog);
    tell(refusal);
    refreshNaming();
  }

  refreshNaming = (labelsChanged) => {
    if (!dialog.open) return;
    if (labelsChanged) offer(names[chosen]);
    const words = obstacle() ? `${obstacle()} Your name stays here: press Enter once this line is gone.` : (refusal ?? "");
    if (status.textContent !== words) status.textContent = words;
  };
  input.oninput = () => {
    keepDraft({ ...about, typed: input.value });
    offer();
  };
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (step === undefined || composing(event)) return;
    event.preventDefault();
    if (step) choose((chosen + step + names.length) % (names.length || 1));
    else finish(names[chosen]);
  };
  keepDraft(about);
  byId("naming-title").textContent = title;
  input.value = about.typed ?? initial;
  offer();
  dialog.showModal();
  refreshNaming();
  if (about.typed === undefined) input.select();
}

function closeDialog(dialog) {
  dialog.close();
  if (dialog === byId("naming")) keepDraft(null);
}

byId("naming").onkeydown = (event) => {
  // After a click beside the field, letters would go nowhere.
  if (event.key !== "Tab") byId("name").focus();
  if (event.key !== "Escape") return;
  // The Escape that gives up an input method's word does not give up the name.
  event.preventDefault();
  if (!composing(event)) closeDialog(byId("naming"));
};
// The browser has ways of its own to close a dialog, and tells of it late.
byId("naming").onclose = () => byId("naming").open || keepDraft(null);
