// The audit's corrected shares, and whether they apply to a view. The page corrects nothing itself.

/** The index of a column and of one of its values; or this. */
const ALL_ROWS = [-1, -1];

/** By level: each class's index by its number, and each part of the rows by its place. */
const estimates = audit && Object.fromEntries(["theme", "cluster"].map((level) => {
  const { classes, parts } = audit[level];
  return [level, { indices: new Map(classes.map(([number], index) => [number, index])), parts: new Map(parts.map((part) => [`${part.place}`, part])) }];
}));

class Corrections {
  constructor(view, selection, tree) {
    const chosen = selection.values.flatMap((value, column) => (value < 0 ? [] : [[column, value]]));
    /** The rows that the filter leaves. */
    this.place = chosen[0] ?? ALL_ROWS;
    /** Why this view has only ceil's own count, though there is an audit. */
    this.obstacle = audit && (editObstacle(view, tree) || filterObstacle(view, selection, chosen) || (!this.audited() && "No audited row is within this filter."));
    this.apply = Boolean(audit) && !this.obstacle;
  }

  /** How many audited rows lie in a place. */
  audited = (place = this.place) => estimates.cluster.parts.get(`${place}`)?.audited ?? 0;

  /** A node's corrected {share, low, high}, if it has one. */
  of(node, place = this.place) {
    const own = this.apply && estimates[node.level ?? node.kind];
    const found = own && own.parts.get(`${place}`)?.shares[node.index ?? own.indices.get(node.number)];
    return found ? { share: found[0], low: found[1], high: found[2] } : undefined;
  }

  /** What a view lists, the largest corrected share first. The top also has the audit's labels that no text was given. */
  listed({ node, level, listed }) {
    if (!this.apply || !estimates[level]) return listed;
    const nodes = below(node, level);
    const labels = audit[level].classes.flatMap(([number, name], index) =>
      node.kind === "root" && !nodes.some((each) => each.number === number) ? [{ kind: "label", level, index, name, islands: [] }] : []);
    return [...nodes, ...labels].filter((each) => this.of(each)).sort((a, b) => this.of(b).share - this.of(a).share);
  }
}

function editObstacle({ node, level }, tree) {
  if (tree.clusters.some(({ members }) => members.length > 1)) return "A merge is corrected once ceil apply has made it.";
  const showsThemes = node.kind === "theme" || level === "theme";
  const isMoved = ({ theme, members }) => theme !== members[0].theme;
  return showsThemes && tree.clusters.some(isMoved) && "Themes are corrected once ceil apply has moved their clusters.";
}

function filterObstacle({ name, node, level }, selection, chosen) {
  if (selection.searching) return "The audit does not correct a search.";
  if (name === "trends") return "The audit does not correct trends.";
  if (node.kind === "subcluster" || (level === "subcluster" && isAboveClusters(node))) return "The audit does not correct subclusters.";
  const crosses = name === "segments" && chosen.some(([column]) => column !== shownSegment() || segments[column].combinations);
  return (selection.from >= 0 || selection.to >= 0 || chosen.length > 1 || crosses) && `The audit corrects all rows${segments.length ? ", or one value of one column" : " together"}.`;
}
