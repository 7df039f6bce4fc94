// The list of texts, and its rows as a file.

const EXCERPT = 600;
const MOST_COPIES = 20;
const ORDERS = {
  surest: ["Most certain first", (a, b) => rows.confidence[b] - rows.confidence[a]],
  doubtful: ["Least certain first", (a, b) => rows.confidence[a] - rows.confidence[b]],
  file: ["As in the file", (a, b) => a - b],
};

const leafAt = (row) => tree.leafOf.get(entries.island[row]);
const clusterAt = (row) => tree.clusterOf.get(data.islands.clusters[entries.island[row]]);
/** A merger can make a row's two clusters one. */
function secondAt(row) {
  const second = tree.clusterOf.get(rows.second[row]);
  return second === clusterAt(row) ? undefined : second;
}

/** A long text is cut to the part around its first match, with a button for the whole. */
function textBlock(text, expandable = true) {
  const patterns = selection.terms.map(({ pattern }) => pattern);
  const block = element("p.text", { dir: "auto" });
  if (text.length <= EXCERPT) return filled(block, highlight(text, patterns));
  const [[first, last] = [0, 0]] = termSpans(text, patterns);
  const boundary = (at) => at + /[\udc00-\udfff]/.test(text[at] ?? "");
  const start = last < EXCERPT ? 0 : boundary(Math.max(0, first - EXCERPT / 4));
  const end = boundary(start + EXCERPT);
  const more = element("button.more", {}, `Read all ${whole(text.length)} characters`);
  more.onclick = () => Object.assign(filled(block, highlight(text, patterns)), { tabIndex: -1 }).focus({ preventScroll: true });
  return filled(block, [start ? "… " : "", ...highlight(text.slice(start, end), patterns), end < text.length ? "… " : " ", expandable ? more : ""]);
}

/** A row's cells beside its text, as [name, value]. Its segments and period are known without its columns. */
function cellsOf(row) {
  const cells = new Map(rows.columns.map(({ name, values, codes }) => [name, values[codes[row]]]));
  segments.forEach(({ column, cells: own }, index) => cells.has(column) || cells.set(column, own[entries.segments[index][row]]));
  if (periods && !cells.has(periods.column)) cells.set(`${periods.column} (${periods.unit})`, periods.labels[entries.period[row]] ?? "");
  return [...cells];
}

function cellList(row) {
  const cell = ([name, value]) => {
    const shown = element("dd", { dir: "auto" }, value.length > 120 ? `${[...value].slice(0, 100).join("")}… ` : value);
    if (value.length <= 120 && selection.cells && selection.cells.columns.includes(name) && selection.cells.is(value)) shown.replaceChildren(element("mark", {}, value));
    if (value.length > 120) shown.append(element("button.more", { onclick: () => shown.replaceChildren(value) }, "Read all"));
    return element("div", {}, element("dt", { dir: "auto" }, name), shown);
  };
  return element("dl.cells", {}, ...[["Row", `${rows.numbers[row]}`], ...cellsOf(row)].filter(([, value]) => value).map(cell));
}

/** One text, for all the rows that hold it. */
function textItem(copies, outer) {
  const [row] = copies;
  const [place, second] = [isAboveClusters(outer) ? clusterAt(row) : leafAt(row), secondAt(row)];
  const to = (node, ...before) => link("a.line", { ...opening(node), view: null, show: null }, ...before, swatch(node), nameOf(node));
  const about = element(
    "p.line.about",
    {},
    place !== outer && to(place),
    Boolean(second) && to(second, element("span.also", {}, "also")),
    entries.outlier[row] === 1 && element("span.badge", {}, "outlier"),
  );
  const confidence = element("span.number", { title: "Confidence" }, `${Math.round(rows.confidence[row] / 10)}%`);
  const item = element("li", {}, element("div.top", {}, textBlock(textOf(row)), confidence), about.hasChildNodes() && about, cellList(row));
  if (copies.length > 1) {
    const others = element("details", {}, element("summary", {}, `${plural(copies.length - 1, "more row")} with this text`));
    const rest = copies.length - 1 - MOST_COPIES;
    others.addEventListener("toggle", () => others.append(...copies.slice(1, 1 + MOST_COPIES).map(cellList), rest > 0 ? `The download has the other ${whole(rest)} too.` : ""), { once: true });
    item.append(others);
  }
  return watch(item, () => map.emphasise({ marked: row }), () => map.emphasise({ marked: null }));
}

/** The held rows that the list shows for a node. */
function listedRows(node, show) {
  if (show === "outliers") return selection.rowsOf(node).filter((row) => entries.outlier[row]);
  if (show !== "second") return selection.rowsOf(node);
  const inside = islandFlags(node);
  return selection.rowsOf(tree.root).filter((row) => secondAt(row) && (inside[entries.island[row]] || isWithin(secondAt(row), node)));
}

function textsView({ node }) {
  const show = ["outliers", "second"].includes(state.show) ? state.show : null;
  const order = Object.hasOwn(ORDERS, state.order ?? "") ? state.order : "surest";
  const found = listedRows(node, show).sort(ORDERS[order][1]);
  const distinct = grouped(found, (row) => rows.text[row] * nIslands + entries.island[row]);
  const [shown, pager] = paged(distinct);

  const shows = [[null, "All"], ["outliers", "Outliers"], ["second", "Two subjects"]];
  const orders = Object.entries(ORDERS).map(([key, [words]]) => new Option(words, key, false, key === order));
  const sorter = element("select", { id: "order", ariaLabel: "Order", onchange: () => go({ order: sorter.value }) }, ...orders);
  const save = button(".plain", "rows-csv", `Download ${plural(found.length, "row")}`, () => downloadRows(found, node, show));
  const all = show ? selection.outliers(node) : selection.count(node);
  const partly = sampled && (selection.searching || show === "second" || found.length < all);
  return [
    element("div.tools", {}, choice("show", shows, show), sorter, found.length > 0 && element("div.saves", {}, save)),
    partly && note(`This page holds a sample of ${plural(nHeld, "row")}, which is all that it lists, searches and downloads. The assignments file has every row.`),
    longerWords(node, show),
    !found.length && emptyList(node, show),
    element("ol.rows", {}, ...shown.map((copies) => textItem(copies, node))),
    pager,
  ];
}

function emptyList(node, show) {
  const count = selection.count(node);
  if (!show || !count) return note(selection.searching ? "No text matches." : "There are no such texts.");
  const words = `No ${countedNoun()}${sampled ? " in the sample" : ""} ${show === "outliers" ? "is an outlier" : "has two subjects"}. `;
  return element("p.note", {}, words, link("a.more", { show: null }, `Show all ${whole(count)}`));
}

/** Offers what a search by whole words has passed over: other forms, compounds, whole cells, and the rest of the tree. */
function longerWords(node, show) {
  if (!selection.searching || show) return false;
  const starred = selection.terms.map(({ words }) => (words.length > 1 ? `"*${words.join(" ")}*"` : `*${words[0]}*`)).join(" ");
  const longer = new Selection({ ...state, q: starred, in: null }, tree).count(node) - (selection.cells ? 0 : selection.count(node));
  const inCells = !selection.cells && matchingCells(state.q) && new Selection({ ...state, in: "columns" }, tree);
  const outside = selection.count(tree.root) - selection.count(node);
  const offers = [
    longer > 0 && link("a", { q: starred, in: null }, selection.cells ? `${plural(longer, "text")} with these characters` : `${whole(longer)} more inside longer words`),
    inCells && inCells.count(node) > 0 && link("a", { in: "columns" }, `${plural(inCells.count(node), "row")} with this as the ${inCells.cells.columns.join(" or ")}`),
    outside > 0 && link("a", opening(tree.root), `${whole(outside)} more outside this ${node.kind}`),
  ].filter(Boolean);
  return offers.length > 0 && element("p.note.offers", {}, ...offers);
}

function downloadRows(found, node, show) {
  const ours = {
    cluster: (row) => clusterAt(row).number,
    cluster_name: (row) => clusterAt(row).name,
    confidence: (row) => rows.confidence[row] / 1000,
    outlier: (row) => (entries.outlier[row] ? "True" : "False"),
    theme: (row) => clusterAt(row).theme,
    theme_name: (row) => clusterAt(row).themeName,
    subcluster: (row) => entries.island[row],
    subcluster_name: (row) => (leafAt(row).edited ? leafAt(row).name : data.islands.names[entries.island[row]]),
    second_cluster: (row) => secondAt(row)?.number ?? -1,
    second_cluster_name: (row) => secondAt(row)?.name,
  };
  const own = cellsOf(0).map(([name]) => name);
  const taken = new Set(["row", "text", ...Object.keys(ours)]);
  const free = (name) => (taken.has(name) || own.includes(name) ? free(`${name}_input`) : name);
  const header = ["row", "text", ...own.map((name) => (taken.has(name) ? free(name) : name)), ...Object.keys(ours)];
  const line = (row) => [rows.numbers[row], textOf(row), ...cellsOf(row).map(([, value]) => value), ...Object.values(ours).map((cell) => cell(row))];
  const kind = { outliers: "outliers", second: "rows with two subjects" }[show] ?? "rows";
  download(fileName(downloadName(node.kind !== "root" && `${node.kind} ${node.name}`, sampled && "sample of", kind), "csv"), csv([header, ...found.map(line)]));
}
