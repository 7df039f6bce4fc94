// Renames, merges and moves. They follow codebook/rename.py, so that `ceil apply` gives what the page showed.

const EDITS_KEY = `ceil-edits-${data.fit}`;
const nameKey = (name) => name.toUpperCase().toLowerCase().split(/\s+/).join(" ");

/**
 * The changes to this fit, in order. In each, a `cluster`'s `field` ("name" or "theme") goes from what
 * it `was` to a `value`. Those of one edit share a `step`, and `file` is the page that made it. A merge
 * has an `island` of the cluster that it joins, and a move the `theme` that it joins, as those may be
 * given other names in clusters.csv.
 */
let changes = storedChanges();
/** Those of them that are neither applied nor overruled. */
let edits = replay(changes).pending;

// Another copy of the folder may still wait for its own.
const isSettled = (change) => change.file === location.pathname && !edits.includes(change);
if (changes.some(isSettled)) store(changes.filter((change) => !isSettled(change)));

function storedChanges() {
  try {
    return data.editable ? JSON.parse(localStorage.getItem(EDITS_KEY)) ?? [] : [];
  } catch {
    return [];
  }
}

function store(all) {
  [changes, edits] = [all, replay(all).pending];
  try {
    if (all.length) localStorage.setItem(EDITS_KEY, JSON.stringify(all));
    else localStorage.removeItem(EDITS_KEY);
    onbeforeunload = null;
  } catch {
    // The browser stores nothing for this page, so leaving it would lose them.
    onbeforeunload = edits.length ? (event) => event.preventDefault() : null;
  }
}

/** By cluster number, its {name, theme} after the changes; and those that still found what they change. */
function replay(all) {
  const names = new Map(data.clusters.map(({ number, name, theme }) => [number, { name, theme: data.themes[theme] }]));
  const pending = all.filter(({ cluster, field, was, value, island, theme }) => {
    const own = names.get(cluster);
    const wanted = names.get(data.islands.clusters[island])?.[field] ?? data.themes[theme] ?? value;
    if (own?.[field] !== was || wanted === was) return false;
    own[field] = wanted;
    return true;
  });
  return { names, pending };
}

/** One edit: each of `wanted` is a change, but for what it was. */
function addEdit(wanted) {
  const [{ names }, step] = [replay(edits), (changes.at(-1)?.step ?? 0) + 1];
  const added = wanted.map((change) => ({ ...change, was: names.get(change.cluster)[change.field], step, file: location.pathname }));
  store([...changes, ...added.filter(({ was, value }) => was !== value)]);
  rebuild();
}

function undoEdit() {
  store(changes.filter(({ step }) => step !== edits.at(-1).step));
  rebuild();
}

function rereadEdits() {
  changes = storedChanges();
  edits = replay(changes).pending;
  rebuild();
}

/** Every cluster, with its `name` and `themeName` as edited. */
function editedClusters() {
  const { names } = replay(edits);
  return data.clusters.map((cluster) => {
    const { name, theme } = names.get(cluster.number);
    const moved = theme !== data.themes[cluster.theme];
    return { ...cluster, name, themeName: theme, moved, edited: moved || name !== cluster.name };
  });
}

/** The changes that move these clusters to the theme of this name. One that others are in keeps its spelling. */
function moving(clusters, name) {
  const host = tree.clusters.find((other) => !clusters.includes(other) && nameKey(other.themeName) === nameKey(name));
  const joined = host && !host.moved ? { theme: host.theme } : {};
  return clusters.flatMap(({ members }) => members.map(({ number }) => ({ cluster: number, field: "theme", value: host?.themeName ?? name, ...joined })));
}

/** The changes that give a cluster this name and theme, and merge it with `other` if there is one. */
function renaming(node, other, name, theme) {
  const clusters = other ? [other, node] : [node];
  const named = clusters.flatMap(({ members }) => members.map(({ number }) => ({ cluster: number, field: "name", value: name })));
  const joins = ({ cluster }) => other && tree.clusterOf.get(cluster) === node;
  return [...named, ...moving(clusters, theme)].map((change) => (joins(change) ? { ...change, island: other.islands[0] } : change));
}

/** Whether the open editor holds something that leaving the page would lose. */
let isTyped = false;
byId("edit-form").oninput = () => (isTyped = true);
addEventListener("beforeunload", (event) => byId("editor").open && isTyped && event.preventDefault());

/** Asks for a theme's name; or for a cluster's name and theme, or a cluster to merge it with. */
function openEditor(node) {
  const others = tree.clusters.filter((other) => other !== node).sort((a, b) => a.name.localeCompare(b.name));
  const [name, theme, merge] = ["edit-name", "edit-theme", "edit-merge"].map(byId);
  const typed = (input) => input.value.normalize("NFC").trim();
  const isCluster = node.kind === "cluster";
  const namesake = () => (isCluster ? others : tree.root.children).find((other) => other !== node && nameKey(other.name) === nameKey(typed(name)));
  const themeTaken = () => others.some((other) => nameKey(other.themeName) === nameKey(typed(name)));
  // A theme that is named after its only cluster keeps step with it, until another is typed.
  const follows = isCluster && node.themeName === node.name && !others.some((other) => other.themeName === node.themeName);
  /** What the user set, as against what the dialog filled in: a name on its way may pass through another cluster's. */
  const given = { name: false, theme: false, merge: undefined };
  const partner = () => given.merge ?? namesake();
  const update = () => {
    const other = partner();
    if (isCluster) merge.value = other?.number ?? "";
    if (isCluster && !given.theme) theme.value = other?.themeName ?? (follows && !themeTaken() ? name.value : node.themeName);
    name.setCustomValidity(namesake() && namesake() !== other ? "A third cluster has this name. Choose another, or merge one pair at a time." : "");
    byId("edit-save").textContent = other ? "Merge" : "Save";
  };

  byId("edit-title").textContent = isCluster ? `Cluster ${node.number}` : "Theme";
  for (const input of [theme, merge]) input.closest("label").hidden = input.disabled = !isCluster;
  [name.value, theme.value] = [node.name, node.themeName ?? ""];
  byId("edit-themes").replaceChildren(...Array.from(new Set(tree.clusters.map((each) => each.themeName)), (each) => new Option(each)));
  merge.replaceChildren(new Option("No other cluster", ""), ...others.map((other) => new Option(other.name, other.number)));
  theme.oninput = () => (given.theme = true);
  name.oninput = () => {
    given.name = true;
    update();
  };
  merge.onchange = () => {
    given.merge = others.find(({ number }) => `${number}` === merge.value);
    if (namesake()) given.name = false;
    if (!given.name) name.value = (given.merge ?? node).name;
    update();
  };
  byId("edit-form").onsubmit = (event) => {
    event.preventDefault();
    byId("editor").close();
    addEdit(isCluster ? renaming(node, partner(), typed(name), typed(theme)) : moving(node.children, typed(name)));
  };
  update();
  isTyped = false;
  byId("editor").showModal();
  name.select();
}

/** With a row for every cluster, merged ones too, as `ceil apply` wants it. */
function downloadClusters() {
  const all = new Selection({}, tree);
  const lines = editedClusters().map(({ number, name, keywords, typical, themeName, definition, words }) => {
    const own = { islands: islandsOf.get(number) };
    const examples = [0, 1, 2].map((rank) => (rank < typical.length ? textOf(typical[rank]) : ""));
    const count = all.count(own);
    return [number, name, count, keywords.join(", "), ...examples, themeName, rounded(all.share(own)), definition, words];
  });
  const header = ["cluster", "name", "size", "keywords", "typical_1", "typical_2", "typical_3", "theme_name", "share", "definition", "words"];
  download("clusters.csv", csv([header, ...lines]));
}

function showEdits() {
  const changed = data.editable ? editedClusters().filter(({ edited }) => edited).length : 0;
  byId("edits").hidden = !changed;
  byId("edits-count").textContent = `${plural(changed, "cluster")} changed, on this page only.`;
}
