// The heading of whatever is open, and the view that a page opens on: the findings and the tree.

/** So many clusters fit on the first screens along with their themes. */
const FEW_CLUSTERS = 16;

const editButton = (node, id, words) =>
  data.editable && (node.kind === "theme" || node.kind === "cluster") &&
  Object.assign(button(".edit", id, words, () => openEditor(node)), { ariaLabel: `Edit ${node.name}`, title: node.kind === "theme" ? "Rename" : "Rename, merge or move" });

function heading(node) {
  const crumbs = pathTo(node.parent).filter((outer) => opened(outer) === outer).map((outer) => link("a", opening(outer), nameOf(outer)));
  const [count, outliers] = [selection.count(node), selection.outliers(node)];
  const isAll = node.kind === "root" && !selection.searching;
  const [estimate, among] = [corrections.of(node), selection.filtered ? "those in the filter" : data.groupColumn === null ? "all" : "the group"];
  const figures = element(
    "p.quiet",
    { id: "status", role: "status" },
    Boolean(estimate) && `By ${OWN_COUNT}: `,
    element("strong", {}, plural(count, countedNoun())),
    selection.searching && sampled && " in the sample",
    !isAll && ` · ${percent(selection.share(node))} of ${among}`,
    " · ",
    outliers ? link("a", { view: "texts", show: "outliers" }, plural(outliers, "outlier")) : "no outliers",
    outliers > 0 && " among them",
    node.kind !== "root" && ` · ${node.kind} ${node.number}`,
  );
  const name = node.kind === "root" && data.groupColumn !== null ? element("bdi.name", {}, groupTitle(tree.group)) : nameOf(node);
  const title = element("h2", { id: "title", tabIndex: -1 }, name);
  return [
    crumbs.length > 0 && element("nav.crumbs", { ariaLabel: "Levels above" }, ...crumbs),
    element("div.line", {}, node.kind !== "root" && swatch(node), title, badge(node), editButton(node, "edit", "Edit")),
    Boolean(estimate) && element("p", { id: "corrected" }, estimateFigure(estimate), ` of ${among}`),
    figures,
  ];
}

/** A line of a list of bars, which is a link if it has `changes`. */
function barItem(changes, id, colour, parts, figures, drawn) {
  const children = [element("span.line", {}, ...parts, element("span.number", {}, ...figures)), drawn];
  const line = changes ? link("a.node", changes, ...children) : element("div.node.label", {}, ...children);
  return coloured(element("li", {}, Object.assign(line, { id })), colour);
}

/** What a bar is drawn from: the corrected share with its interval where there is one, and else the counted one. */
const barOf = (counted, estimate) => (estimate ? { ...estimate, counted } : { share: counted });
const longest = (bars) => Math.max(1e-9, ...bars.map(({ share, high }) => high ?? (share || 0)));
const nodeBar = (node) => barOf(selection.share(node), corrections.of(node));
const nodeId = (node) => `${node.kind}-${node.index ?? node.number}`;
const BAR_KEY = `A line spans the interval. ○ marks ${OWN_COUNT}.`;
const LABEL_WORDS = "only in the audit";
const labelOf = (node) => (node.kind === "label" ? `${node.name} (${LABEL_WORDS})` : node.name);

/** The figures beside a bar. */
function barFigures(amount, counted, estimate) {
  if (estimate) return [element("span.own", {}, `ceil's count ${percent(counted)} · ${amount}`), estimateFigure(estimate)];
  return [element("span.count", {}, amount), element("strong.share", {}, percent(counted))];
}

/** With `unfolded`, a theme's clusters follow it, each on a line of its own. */
function nodeItems(node, most, unfolded) {
  const drawn = shareBar(nodeBar(node), most);
  if (node.kind === "label") return [barItem(null, nodeId(node), node, [swatch(node), nameOf(node)], [element("span.own", {}, LABEL_WORDS), estimateFigure(corrections.of(node))], drawn)];
  const inner = opened(node);
  const figures = barFigures(whole(selection.count(node)), selection.share(node), corrections.of(node));
  const item = barItem(opening(node), nodeId(node), node, [swatch(node), nameOf(node), badge(node)], figures, drawn);
  const parts = inner.kind === "theme" ? corrections.listed({ node: inner, level: "cluster", listed: selection.present(inner.children) }) : [];
  // A line that is cut short could part a share from its interval, so with an audit it has names alone.
  const child = (each) => (corrections.apply ? each.name : `${each.name} ${percent(selection.share(each))}`);
  const brief = inner.kind === "theme" ? parts.slice(0, 8).map(child) : inner.keywords;
  if (brief?.length && !unfolded) item.firstChild.append(element("span.brief", {}, ...brief.map((words) => element("bdi", {}, words))));
  item.append(editButton(node, `edit-${node.kind}-${node.number}`, "✎") || "");
  item.classList.toggle("part", unfolded && node.kind === "cluster");
  watch(item, () => map.emphasise({ ringed: node }), () => map.emphasise({ ringed: null }));
  return [item, ...(unfolded ? parts : []).flatMap((part) => nodeItems(part, most, true))];
}

function nodeList(view) {
  const { node, level } = view;
  const listed = corrections.listed(view);
  if (!listed.length) return [isAboveClusters(node) && note("No text matches.")];
  // In a cluster, the pages are those of its texts.
  const [shown, pager] = isAboveClusters(node) ? paged(listed) : [listed, false];
  const isCorrected = Boolean(corrections.of(listed[0]));
  const figures = (each) => (isCorrected ? estimateWords(corrections.of(each)) : `${percent(selection.share(each))} (${whole(selection.count(each))})`);
  const bars = () => shown.map((each) => ({ ...nodeBar(each), label: labelOf(each), colour: each.colour, figures: figures(each) }));
  const table = () => [
    ["level", "number", "name", ...(isCorrected ? [...ESTIMATE_COLUMNS, "count", "counted_share"] : ["count", "share"]), "outliers"],
    ...listed.map((each) => [
      ...[each.kind, each.number, each.name, ...(isCorrected ? estimateCells(corrections.of(each), corrections.audited()) : [])],
      ...[selection.count(each), rounded(selection.share(each)), selection.outliers(each)],
    ]),
  ];
  const notes = [shown.length < listed.length && `${shown.length} of ${plural(listed.length, level)}.`, isCorrected && BAR_KEY];
  const unfolded = level === "theme" && tree.clusters.length <= FEW_CLUSTERS;
  const controls = [levelChoice(view) || element("h3", {}, `${level}s`, corrections.apply && !isCorrected && ` · ${OWN_COUNT}`)];
  const most = longest(listed.map(nodeBar));
  return [
    figureHead("shares", titled(node, `${level}s by ${isCorrected ? "corrected " : ""}share of texts`), controls, { draw: () => barChart(bars()), table, notes, isCorrected }),
    element("ol.nodes", {}, ...shown.flatMap((each) => nodeItems(each, most, unfolded))),
    pager,
  ];
}

function overview(view) {
  const { node } = view;
  if (isAboveClusters(node)) return corrections.apply ? [...nodeList(view), findingCards(node)] : [findingCards(node), ...nodeList(view)];
  const keyword = (word) => Object.assign(link("a", { view: "texts", show: null, in: null, q: `"${fold(word).includes('"') ? fold(word).replaceAll('"', " ") : word}"` }, word), { dir: "auto", title: "Search for this" });
  const found = new Set(selection.rowsOf(node));
  const typical = (node.typical ?? []).filter((row) => found.has(row)).slice(0, 3);
  const detail = element(
    "div.detail",
    {},
    qualityList(node),
    Boolean(node.definition) && element("p.definition", { dir: "auto" }, node.definition),
    node.keywords?.length > 0 && element("div.keywords", {}, ...node.keywords.map(keyword)),
    typical.length > 0 && element("ol.typical", { ariaLabel: "Typical texts" }, ...typical.map((row) => element("li", {}, textBlock(textOf(row))))),
  );
  return [detail.hasChildNodes() && coloured(detail, node), findingCards(node), ...nodeList(view), ...textsView(view)];
}
