// The dialog in which a name is typed, or picked from the labels so far.

const MOST_NAMES = 8;

/** Calls `accept` with the name. `except` is a label that is not on offer, as it is being renamed. */
function askName({ title, initial, group, except = null }, accept) {
  const [dialog, input, list] = ["naming", "name", "names"].map(byId);
  let names, chosen;

  function offer(typed) {
    const own = tidyName(input.value);
    const same = spelling(own) === except ? own : spelling(own);
    const found = completions(typed, group, except).filter((name) => name !== same).slice(0, MOST_NAMES);
    names = own ? [same, ...found] : found;
    choose(0);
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
    dialog.close();
    accept(name);
  }

  input.oninput = () => offer(tidyName(input.value));
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (step === undefined || composing(event)) return;
    event.preventDefault();
    if (step) choose((chosen + step + names.length) % (names.length || 1));
    else finish(names[chosen]);
  };
  byId("naming-title").textContent = title;
  input.value = initial;
  offer("");
  dialog.showModal();
  input.select();
}
