// From the address to the page, and from keys and clicks to the address.

const VIEWS = {
  overview: { shown: true, build: overview, withMap: true },
  segments: { shown: segments.length > 0, build: segmentsView },
  trends: { shown: periods !== null, build: trendsView },
  texts: { shown: true, build: textsView, withMap: true },
  iterations: { shown: data.history.length > 1, build: iterationsView, withMap: true },
};
const [panel, searchBox] = [byId("panel"), byId("search")];

/** The group's tree, the rows that are left of it, their findings, what is open, and its corrected shares. */
let tree, selection, findings, view, corrections;

const map = new TextMap({
  onPick: (node) => go(opening(node)),
  describe: (row) => [textBlock(textOf(row), false), element("p.line.about", {}, swatch(leafAt(row)), nameOf(clusterAt(row)))],
});

function rebuild() {
  tree = null;
  render();
}

function render() {
  const group = addressedGroup();
  // Every link then keeps to this group.
  if (data.groupColumn !== null) state.group = group;
  if (tree?.group !== group) map.setTree((tree = buildTree(group)));
  selection = new Selection(state, tree);
  findings = new Findings(selection, tree);

  const addressed = addressedNode(tree);
  const [before, node] = [view, addressed?.size ? opened(addressed) : tree.root];
  const name = Object.keys(VIEWS).find((key) => key === state.view && VIEWS[key].shown) ?? "overview";
  // A choice that is not on the screen would come back unasked for.
  if (name !== "texts" && (name !== "overview" || isAboveClusters(node))) delete state.show;
  // The tests are of clusters, so that is where their views open.
  const levels = levelsBelow(node);
  const level = [state.level, !VIEWS[name].withMap && "cluster", ...levels].find((each) => levels.includes(each));
  view = { name, node, level, listed: selection.present(below(node, level)) };
  corrections = new Corrections(view, selection, tree);

  const focused = document.activeElement;
  document.title = node === tree.root ? data.title : `${node.name} · ${data.title}`;
  byId("main").classList.toggle("mapless", !VIEWS[name].withMap);
  showControls();
  showEdits();
  const unknown = addressed !== tree.root && !addressed?.size;
  const notices = [
    ...addressFaults,
    unknown && `The ${LEVELS.findLast((kind) => kind in state)} in the address is not in this report, so all are shown.`,
    selection.cells && `${state.in === "columns" ? "These" : "No text matches, so these"} are the rows with ${cellWords(selection.cells)}.`,
  ].filter(Boolean).map((words) => element("p.notice", {}, words));
  byId("heading").replaceChildren(...heading(node).filter(Boolean), basis(view));
  panel.replaceChildren(...[...notices, otherGroups(), ...VIEWS[name].build(view)].filter(Boolean));
  map.show(view, selection);
  keepFocus(focused, before);
}

/** Where the focused control is gone, its successor takes over: on the way up, the line of what was open. */
function keepFocus(focused, before) {
  const moved = before && (before.node.kind !== view.node.kind || before.node.number !== view.node.number);
  const left = moved && pathTo(before.node).map(({ kind, number }) => byId(`${kind}-${number}`)).findLast((line) => line?.href);
  if (moved && byId("heading").getBoundingClientRect().top < 0 && focused !== map.canvas) byId("heading").scrollIntoView();
  if (focused.isConnected) return;
  const same = focused.id && byId(focused.id);
  if (left) left.focus();
  else (same && !same.disabled && !moved ? same : byId("title")).focus({ preventScroll: true });
}

function showControls() {
  if (searchBox.value !== (state.q ?? "")) searchBox.value = state.q ?? "";
  const tab = ([key]) => Object.assign(link("a", { view: key === "overview" ? null : key, level: null, lines: null, show: null }, capital(key)), { id: `tab-${key}`, ariaCurrent: key === view.name ? "page" : null });
  byId("tabs").replaceChildren(...Object.entries(VIEWS).filter(([, { shown }]) => shown).map(tab));
  for (const [key, select] of filters) {
    select.value = key === "group" ? `=${tree.group}` : key in state ? `=${state[key]}` : "";
    if (select.selectedIndex < 0) select.value = "";
    select.classList.toggle("set", key !== "group" && select.value !== "");
  }
  byId("clear").hidden = !selection.filtered && !selection.searching;
  byId("summary").textContent = summary();
}

/** As the terminal counts. */
function summary() {
  const count = (level) => below(tree.root, level).filter((node) => node.kind === level && selection.count(node)).length;
  const themes = count("theme") > 1 ? `, under ${plural(count("theme"), "theme")}` : "";
  const sample = selection.searching && sampled ? ", in the sample" : "";
  const groups = data.groupColumn === null ? "" : `, in one of ${plural(groupSizes.size, "group")}`;
  const causes = Object.entries(data.uncounted).map(([cause, size]) => `${plural(size, "row")} ${cause}`).join(", ");
  const isPart = selection.filtered || selection.searching || groups;
  const uncounted = causes && `. Not counted${isPart ? ", in the whole file" : ""}: ${causes}`;
  return `${plural(selection.count(tree.root), countedNoun())} in ${plural(count("cluster"), "cluster")}${themes}${sample}${groups}${uncounted}`;
}

/** Options for a list of [value, words]. A value may be empty, so each gets a mark. */
const optionsOf = (pairs) => pairs.map(([value, words]) => new Option(words, `=${value}`));

/** A list that sets one part of the address. */
function filter(key, label, any, options, more = () => ({})) {
  const select = element("select", { id: `filter-${key}` }, any !== null && new Option(any, ""));
  select.append(...options);
  select.onchange = () => go({ [key]: select.value ? select.value.slice(1) : null, ...more(select.value.slice(1)) });
  byId("clear").before(element("label", {}, element("bdi", {}, label), select));
  return [key, select];
}

const byName = new Intl.Collator(undefined, { numeric: true }).compare;
function periodOptions() {
  const own = optionsOf(periods.labels.map((label, index) => [label, periodTitles[index]]));
  if (!months.length) return own;
  const byMonth = optionsOf(months.map((label) => [label, dayTitle(label)]));
  return [element("optgroup", { label: "Month" }, ...byMonth), element("optgroup", { label: "Week of" }, ...own)];
}
const isBackwards = (from, to) => from && to && daysOf(from)[0] > daysOf(to)[1];
const filters = [
  data.groupColumn !== null && filter("group", data.groupColumn, null, optionsOf([...groupSizes].sort((a, b) => byName(a[0], b[0])).map(([name, size]) => [name, `${groupTitle(name)} (${whole(size)})`])), () => opening(tree.root)),
  ...segments.map(({ column, values }) => filter(`by.${column}`, column, "All", optionsOf(values.map((value) => [value, value])))),
  periods && filter("from", "From", "Start", periodOptions(), (from) => (isBackwards(from, state.to) ? { to: from } : {})),
  periods && filter("to", "to", "End", periodOptions(), (to) => (isBackwards(state.from, to) ? { from: to } : {})),
].filter(Boolean);

/** A whole query is one step in the history. Its matches show as texts, and clearing it leads back. */
function search(query) {
  const [was, is] = [Boolean(state.q), Boolean(query)];
  const turn = !was && view.name === "overview" ? { view: "texts", show: null } : !is && view.name === "texts" ? { view: null } : {};
  go({ q: query || null, in: null, ...turn }, was && is);
}

searchBox.oninput = () => search(searchBox.value);
byId("clear").onclick = () => {
  go({ q: null, in: null, ...Object.fromEntries(filters.filter(([key]) => key !== "group").map(([key]) => [key, null])) });
  byId("title").focus();
};
byId("edits-download").onclick = downloadClusters;
byId("edits-undo").onclick = undoEdit;
byId("edit-cancel").onclick = () => byId("editor").close();
byId("map-png").onclick = () => saveCanvas(downloadName(titled(view.node, view.level ? `map of ${view.level}s` : "map")), map.snapshot());

// The first click of a double click changes the page, and the second would hit whatever came there.
let clicked;
for (const type of ["mousedown", "click"]) {
  document.addEventListener(type, (event) => {
    if (event.detail < 2) clicked = event.target.closest("a, button, summary, #overlay");
    if (event.detail < 2 || !clicked || clicked.closest(".zoom")) return;
    event.preventDefault();
    event.stopPropagation();
  }, true);
}

document.onclick = (event) => {
  const address = event.target.closest("a")?.getAttribute("href");
  if (!address?.startsWith("#") || (hasAddress && (event.ctrlKey || event.metaKey || event.shiftKey))) return;
  event.preventDefault();
  visit(address);
};

document.onkeydown = (event) => {
  if (composing(event) || byId("editor").open || event.ctrlKey || event.metaKey) return;
  const lines = [...panel.querySelectorAll("a.node")];
  const at = lines.indexOf(event.target);
  const next = at >= 0 && lines[at + { ArrowDown: 1, ArrowUp: -1 }[event.key]];
  if (next) next.focus();
  else if (event.key === "/" && event.target !== searchBox) searchBox.select(), searchBox.focus();
  else if (event.key === "Escape" && state.q) search("");
  else if (event.key === "Escape" && view.node.parent) go(opening(above(view.node)));
  else return;
  event.preventDefault();
};

onpopstate = () => {
  readAddress(location.hash);
  render();
};
onstorage = rereadEdits;
// A chart is drawn for one width and one set of colours.
let drawnWidth = innerWidth;
onresize = () => {
  if (view.name === "trends" && drawnWidth !== innerWidth) render();
  drawnWidth = innerWidth;
};
matchMedia("(prefers-color-scheme: dark)").onchange = render;

const facts = [...data.facts, ...(sampled ? [["Map, lists and search", `A sample of ${plural(nHeld, "row")}; counts are of all`]] : [])];
byId("facts").append(...facts.map(([label, value]) => element("div", {}, element("dt", {}, label), element("dd", {}, value))));
const removal = ({ passage, rows: count, spellings }) => element("li", {}, `${plural(count, "row")}: “`, element("bdi", {}, clipped(passage, 900)), spellings > 1 ? "” and the like" : "”");
if (data.removed.length) byId("facts").after(element("details", { id: "removed" }, element("summary", {}, "The commonest wording that cleaning removed"), element("ul", {}, ...data.removed.map(removal))));
render();
// After the first paint, so that neither it nor the first search waits for this.
requestAnimationFrame(() => {
  setTimeout(searchable);
  for (const column of cellColumns) setTimeout(looseCells, 0, column);
});
