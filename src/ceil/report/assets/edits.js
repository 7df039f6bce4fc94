// Renames, merges and moves. They follow editing.py, so that `ceil apply` gives what the page showed.

const EDITS_KEY = `ceil-edits-${byId("data").dataset.codebook}`;
const nameKey = (name) => name.toUpperCase().toLowerCase().split(/\s+/).join(" ");

/** One step for each edit: by cluster number, its {name, theme}. */
let edits = storedEdits();

function storedEdits() {
  try {
    return data.editable ? JSON.parse(localStorage.getItem(EDITS_KEY)) ?? [] : [];
  } catch {
    return [];
  }
}

function setEdits(steps) {
  edits = steps;
  try {
    if (steps.length) localStorage.setItem(EDITS_KEY, JSON.stringify(steps));
    else localStorage.removeItem(EDITS_KEY);
    onbeforeunload = null;
  } catch {
    // The browser stores nothing for this page, so leaving it would lose them.
    onbeforeunload = steps.length ? (event) => event.preventDefault() : null;
  }
  rebuild();
}

/** Every cluster, with its `name` and `themeName` as edited. */
function editedClusters() {
  const changes = Object.assign({}, ...edits);
  return data.clusters.map((cluster) => {
    const before = { name: cluster.name, theme: data.themes?.[cluster.theme] };
    const { name, theme } = changes[cluster.number] ?? before;
    return { ...cluster, name, themeName: theme, moved: theme !== before.theme, edited: name !== before.name || theme !== before.theme };
  });
}

/** Asks for a theme's name; or for a cluster's name and theme, or a cluster to merge it with. */
function openEditor(node) {
  const others = tree.clusters.filter((other) => other !== node).sort((a, b) => a.name.localeCompare(b.name));
  const [name, theme, merge] = ["edit-name", "edit-theme", "edit-merge"].map(byId);
  const typed = (input) => input.value.normalize("NFC").trim();
  const isCluster = node.kind === "cluster";
  const namesake = () => (isCluster ? others : tree.root.children).find((other) => other !== node && nameKey(other.name) === nameKey(typed(name)));

  byId("edit-title").textContent = isCluster ? `Cluster ${node.number}` : "Theme";
  for (const input of [theme, merge]) input.closest("label").hidden = input.disabled = !isCluster;
  [name.value, theme.value] = [node.name, node.themeName ?? ""];
  byId("edit-themes").replaceChildren(...Array.from(new Set(tree.clusters.map((each) => each.themeName)), (each) => new Option(each)));
  merge.replaceChildren(new Option("No other cluster", ""), ...others.map((other) => new Option(other.name, other.number)));
  name.oninput = () => {
    const other = namesake();
    if (isCluster) merge.value = other?.number ?? "";
    if (isCluster && other) theme.value = other.themeName;
    byId("edit-save").textContent = other ? "Merge" : "Save";
  };
  merge.onchange = () => {
    const other = others.find(({ number }) => `${number}` === merge.value) ?? node;
    [name.value, theme.value] = [other.name, other.themeName];
    name.oninput();
  };
  byId("edit-form").onsubmit = (event) => {
    event.preventDefault();
    const step = {};
    for (const cluster of isCluster ? [node, namesake() ?? node] : node.children) {
      const change = isCluster ? { name: typed(name), theme: typed(theme) } : { name: cluster.name, theme: typed(name) };
      for (const { number } of cluster.members) step[number] = change;
    }
    byId("editor").close();
    setEdits([...edits, step]);
  };
  name.oninput();
  byId("editor").showModal();
  name.select();
}

/** With a row for every cluster, merged ones too, as `ceil apply` wants it. */
function downloadClusters() {
  const all = new Selection({}, tree);
  const lines = editedClusters().map(({ number, name, keywords, typical, themeName }) => {
    const own = { islands: islandsOf.get(number) };
    const examples = [0, 1, 2].map((rank) => (rank < typical.length ? textOf(typical[rank]) : ""));
    const count = all.count(own);
    return [number, name, count + all.outliers(own), keywords.join(", "), ...examples, themeName, rounded(count / all.total)];
  });
  const header = ["cluster", "name", "size", "keywords", "typical_1", "typical_2", "typical_3", "theme_name", "share"];
  download("clusters.csv", csv([header, ...lines]));
}

function showEdits() {
  const changed = data.editable ? editedClusters().filter(({ edited }) => edited).length : 0;
  byId("edits").hidden = !changed;
  byId("edits-count").textContent = `${plural(changed, "cluster")} changed, on this page only.`;
}
