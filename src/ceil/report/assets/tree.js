// One group's themes, clusters and subclusters as edited, each with its disc on the map.

const COLOURS = 12; // --c0 to --c11 in style.css
const LEVELS = ["theme", "cluster", "subcluster"];
/** The gap between discs, by the kind that holds them, for a map of width 1. */
const GAPS = { root: 0.016, theme: 0.006, cluster: 0.002 };

function buildTree(group) {
  const clusters = clusterNodes(editedClusters().filter((cluster) => cluster.group === group));
  const themes = themeNodes(clusters);
  const root = { kind: "root", name: "All texts", children: themes.length > 1 ? themes : clusters };
  const nodes = [];
  (function complete(node) {
    nodes.push(node);
    for (const child of node.children) complete(Object.assign(child, { parent: node }));
    node.islands ??= node.children.flatMap(({ islands }) => islands);
    node.size = sum(node.islands.map((island) => islandSizes[island]));
    node.children = node.children.filter(({ size }) => size).sort((a, b) => b.size - a.size);
  })(root);
  // In the order of their numbers, so that an edit recolours as little as it can.
  [...root.children].sort((a, b) => a.number - b.number).forEach((top, index) => (top.colour = index % COLOURS));
  for (const node of nodes.slice(1)) node.colour ??= node.parent.colour ?? 0;

  const packed = d3.hierarchy(root).sum((node) => (node.children.length ? 0 : node.size));
  d3.pack().padding((disc) => (disc.children.length > 1 ? GAPS[disc.data.kind] : 0.002) / Math.max(1, Math.sqrt(clusters.length / 60)))(packed);
  packed.each(({ data: node, x, y, r }) => Object.assign(node, { x, y, radius: r }));

  const leafOf = new Map(nodes.filter((node) => node !== root && !node.children.length).flatMap((leaf) => leaf.islands.map((island) => [island, leaf])));
  const clusterOf = new Map(clusters.flatMap((cluster) => cluster.members.map(({ number }) => [number, cluster])));
  return { group, root, clusters, themes, nodes: nodes.filter(({ size }) => size), leafOf, clusterOf };
}

/** Clusters that were given one name merge under the lowest number. */
function clusterNodes(clusters) {
  const alike = grouped(clusters, ({ name, number }) => (edits.length ? nameKey(name) : number));
  return alike.map((members) => {
    const islands = members.flatMap(({ number }) => islandsOf.get(number));
    const subcluster = (number) => ({ kind: "subcluster", number, name: data.islands.names[number], islands: [number], children: [] });
    const inTurn = (key) => [...new Set(members.flatMap((each) => each[key].map((item, rank) => [rank, item])).sort((a, b) => a[0] - b[0]).map(([, item]) => item))];
    return {
      ...members[0],
      kind: "cluster",
      members,
      islands,
      keywords: inTurn("keywords").slice(0, 10),
      typical: inTurn("typical").slice(0, 5),
      children: islands.length > 1 ? islands.map(subcluster) : [],
    };
  });
}

/** A cluster that was moved joins the theme of that name. A renamed theme keeps its number. */
function themeNodes(clusters) {
  const staying = clusters.filter(({ moved }) => !moved);
  const themes = grouped(staying, ({ theme }) => theme).map((children) => ({ kind: "theme", number: children[0].theme, name: children[0].themeName, children }));
  let unused = data.themes.length;
  for (const cluster of clusters.filter(({ moved }) => moved)) {
    let theme = themes.find(({ name }) => nameKey(name) === nameKey(cluster.themeName));
    if (!theme) {
      const number = themes.some((other) => other.number === cluster.theme) ? unused++ : cluster.theme;
      themes.push((theme = { kind: "theme", number, name: cluster.themeName, children: [] }));
    }
    theme.children.push(Object.assign(cluster, { theme: theme.number, themeName: theme.name }));
  }
  return themes;
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups.values()];
}

/** From the root down to the node. */
const pathTo = (node) => (node ? [...pathTo(node.parent), node] : []);
const isWithin = (node, outer) => pathTo(node).includes(outer);
const isAboveClusters = (node) => node.kind === "root" || node.kind === "theme";
/** A theme of one cluster has nothing of its own to show. */
const opened = (node) => (node.kind === "theme" && node.children.length === 1 ? node.children[0] : node);
const above = (node) => pathTo(node.parent).findLast((outer) => opened(outer) === outer);
/** The nodes of this level inside `node`. One that is not divided so far stands for itself. */
const below = (node, level) => node.children.flatMap((child) => (child.kind === level || !child.children.length ? [child] : below(child, level)));
const levelsBelow = (node) => LEVELS.filter((level) => below(node, level).some(({ kind }) => kind === level));
