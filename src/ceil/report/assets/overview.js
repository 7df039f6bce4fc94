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
  const figures = element(
    "p.quiet",
    { id: "status", role: "status" },
    element("strong", {}, plural(count, countedNoun())),
    selection.searching && sampled && " in the sample",
    !isAll && ` · ${percent(selection.share(node))} of ${selection.filtered ? "those in the filter" : data.groupColumn === null ? "all" : "the group"}`,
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
    figures,
  ];
}

/** A line of a list of bars. */
function barItem(changes, id, colour, parts, figures, length) {
  const line = link("a.node", changes, element("span.line", {}, ...parts, element("span.number", {}, ...figures)), bar(length || 0));
  return coloured(element("li", {}, Object.assign(line, { id })), colour);
}

/** With `unfolded`, a theme's clusters follow it, each on a line of its own. */
function nodeItems(node, most, unfolded) {
  const [count, inner] = [selection.count(node), opened(node)];
  const figures = [element("span.count", {}, whole(count)), element("strong.share", {}, percent(selection.share(node)))];
  const item = barItem(opening(node), `${node.kind}-${node.number}`, node, [swatch(node), nameOf(node), badge(node)], figures, count / most);
  const child = (each) => `${each.name} ${percent(selection.share(each))}`;
  const brief = inner.kind === "theme" ? selection.present(inner.children).slice(0, 8).map(child) : inner.keywords;
  const parts = unfolded && inner.kind === "theme" ? selection.present(inner.children) : [];
  if (brief?.length && !unfolded) item.firstChild.append(element("span.brief", {}, ...brief.map((words) => element("bdi", {}, words))));
  item.append(editButton(node, `edit-${node.kind}-${node.number}`, "✎") || "");
  item.classList.toggle("part", unfolded && node.kind === "cluster");
  watch(item, () => map.emphasise({ ringed: node }), () => map.emphasise({ ringed: null }));
  return [item, ...parts.flatMap((part) => nodeItems(part, most, true))];
}

function nodeList(view) {
  const { node, level, listed } = view;
  if (!listed.length) return [isAboveClusters(node) && note("No text matches.")];
  // In a cluster, the pages are those of its texts.
  const [shown, pager] = isAboveClusters(node) ? paged(listed) : [listed, false];
  const bars = () => shown.map((each) => ({ label: each.name, colour: each.colour, share: selection.share(each) || 0, figures: `${percent(selection.share(each))} (${whole(selection.count(each))})` }));
  const table = () => [
    ["level", "number", "name", "count", "share", "outliers"],
    ...listed.map((each) => [each.kind, each.number, each.name, selection.count(each), rounded(selection.share(each)), selection.outliers(each)]),
  ];
  const notes = [shown.length < listed.length && `${shown.length} of ${plural(listed.length, level)}.`];
  const unfolded = level === "theme" && tree.clusters.length <= FEW_CLUSTERS;
  const controls = [levelChoice(view) || element("h3", {}, `${level}s`)];
  return [
    figureHead("shares", titled(node, `${level}s by share of texts`), controls, { draw: () => barChart(bars()), table, notes }),
    element("ol.nodes", {}, ...shown.flatMap((each) => nodeItems(each, selection.count(listed[0]), unfolded))),
    pager,
  ];
}

function overview(view) {
  const { node } = view;
  if (isAboveClusters(node)) return [findingCards(node), ...nodeList(view)];
  const keyword = (word) => Object.assign(link("a", { view: "texts", show: null, in: null, q: `"${fold(word).includes('"') ? fold(word).replaceAll('"', " ") : word}"` }, word), { dir: "auto", title: "Search for this" });
  const found = new Set(selection.rowsOf(node));
  const typical = (node.typical ?? []).filter((row) => found.has(row)).slice(0, 3);
  const detail = element(
    "div.detail",
    {},
    Boolean(node.definition) && element("p.definition", { dir: "auto" }, node.definition),
    node.keywords?.length > 0 && element("div.keywords", {}, ...node.keywords.map(keyword)),
    typical.length > 0 && element("ol.typical", { ariaLabel: "Typical texts" }, ...typical.map((row) => element("li", {}, textBlock(textOf(row))))),
  );
  return [detail.hasChildNodes() && coloured(detail, node), findingCards(node), ...nodeList(view), ...textsView(view)];
}
