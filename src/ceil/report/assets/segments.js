// Shares in each value of each --by column.

/** A slide has room for so many values. */
const SLIDE_VALUES = 9;
/** What a share takes up in a slide's table. */
const SHARE_WIDTH = 56;
/** A wide table gets shorter pages, as it is slow to lay out. */
const PAGE_CELLS = 400;

function segmentsView(view) {
  const { node, listed } = view;
  if (!listed.length && isAboveClusters(node)) return [note("No text matches.")];
  const chosen = Math.max(0, segments.findIndex(({ column }) => column === state.column));
  const { column, values, combinations } = segments[chosen];
  const { totals, counts, shares, elsewhere } = selection.bySegment(chosen);
  const present = [...values.keys()].filter((value) => totals[value]);
  const verdicts = findings.verdicts[chosen];
  const cellsIn = (each) => {
    const [count, share, other] = [counts(each), shares(each), elsewhere(each)];
    return present.map((value) => {
      const verdict = verdicts.get(each)?.[value];
      const shows = verdict && fits(verdict, share[value], other[value], selection.filtered);
      return { value: values[value], count: count[value], total: totals[value], share: share[value], verdict: shows ? verdict : undefined };
    });
  };
  const toTexts = (each, value) => ({ ...opening(each), view: "texts", [`by.${column}`]: value });
  const table = (nodes) => () => [
    ["column", "value", "level", "number", "name", "count", "share", "verdict"],
    ...nodes.flatMap((each) => cellsIn(each).map((cell) => [column, cell.value, each.kind, each.number, titleOf(each), cell.count, rounded(cell.share), cell.verdict])),
  ];
  const columns = choice("column", segments.map((each) => [each.column, each.column]), column) || element("h3", {}, "By ", element("bdi", {}, column));
  const tested = node.kind === "cluster" || view.level === "cluster";
  const key = tested ? "▲ ▼ A cluster's share is higher or lower than in the other values, by more than chance." : "Only clusters are tested.";
  const copied = [...verdicts.values()].flatMap(Object.values).some((verdict) => verdict !== sideOf(verdict));
  const notes = [
    combinations && "A text counts under each of its values, so they add up to more than all.",
    selection.searching ? "Shares are of all the texts of a value. A search's matches are not tested." : key,
    tested && copied && "△ ▽ It is higher or lower through copies of one text.",
    selection.filtered && TESTED_ON_ALL,
  ];
  const remark = note(notes.filter(Boolean).join(" "));

  if (!isAboveClusters(node) || (selection.searching && !state.level)) {
    const cells = cellsIn(node);
    const most = Math.max(...cells.map(({ share }) => share));
    const amount = ({ count, total }) => `${whole(count)} of ${whole(total)}`;
    const item = (cell, index) => {
      const flag = Boolean(cell.verdict) && element(`span.badge.${sideOf(cell.verdict)}`, {}, marked(cell.verdict, cell.verdict));
      const figures = [element("span.count", {}, amount(cell)), element("strong.share", {}, percent(cell.share))];
      return barItem(toTexts(node, cell.value), `value-${index}`, { colour: node.colour ?? 0 }, [element("bdi.name", {}, cell.value), flag], figures, cell.share / most);
    };
    const bars = cells.slice(0, PAGE_SIZE).map((cell) => ({ label: cell.value, share: cell.share, colour: node.colour ?? 0, figures: `${marked(percent(cell.share), cell.verdict)} (${amount(cell)})` }));
    if (bars.length < cells.length) notes.push(`The first ${bars.length} of ${plural(cells.length, "value")}.`);
    return [
      figureHead("segments", titled(node, `share of texts by ${column}`), [columns, isAboveClusters(node) && levelChoice({ node })], { draw: () => barChart(bars), table: table([node]), notes }),
      element("ol.nodes", {}, ...cells.map(item)),
      remark,
    ];
  }

  const standingOut = new Set(listed.filter((each) => verdicts.has(each) && cellsIn(each).some(({ verdict }) => verdict)));
  const ordered = [...listed].sort((a, b) => standingOut.has(b) - standingOut.has(a));
  const [shown, pager] = paged(ordered, Math.max(10, Math.min(PAGE_SIZE, Math.floor(PAGE_CELLS / present.length))));
  const lines = shown.map((each) => ({ each, label: each.name, cells: cellsIn(each) }));
  const most = lines.flatMap(({ cells }) => cells).reduce((a, { share }) => Math.max(a, share), 1e-9);
  // The bar is a background, as there are thousands of cells to lay out.
  const figure = (box, { share, count, verdict }) => {
    box.style.backgroundSize = `${(80 * share) / most || 0}% 4px`;
    return filled(box, [element("span.share", {}, marked(percent(share), verdict)), element("span.count", {}, whole(count))]);
  };
  const line = ({ each, cells }) => coloured(element(
    "tr",
    { id: `${each.kind}-${each.number}` },
    element("th", { scope: "row" }, link("a.line", opening(each), swatch(each), nameOf(each))),
    element("td.all", {}, figure(element("span"), { share: selection.share(each), count: selection.count(each) })),
    ...cells.map((cell) => element(cell.verdict ? `td.${sideOf(cell.verdict)}` : "td", {}, figure(link("a", toTexts(each, cell.value)), cell))),
  ), each);
  const top = (words, total) => element("th", { scope: "col" }, element("bdi", {}, words), element("span.count", {}, selection.searching && "of ", whole(total)));
  const head = element("tr", {}, element("th", { scope: "col" }, capital(view.level)), top("All", selection.total), ...present.map((value) => top(values[value], totals[value])));
  const headings = ["All", ...present.slice(0, SLIDE_VALUES).map((value) => values[value])];
  const drawn = lines.slice(0, tableLines(headings.length * SHARE_WIDTH));
  const drawnCells = ({ each, cells }) => [{ share: selection.share(each) }, ...cells].slice(0, headings.length).map(({ share, verdict }) => ({ figures: marked(percent(share), verdict), verdict }));
  const draw = () => tableChart(headings, drawn.map((each) => ({ label: each.label, cells: drawnCells(each) })));
  const cuts = [
    drawn.length < listed.length && `${drawn.length} of ${plural(listed.length, view.level)}${standingOut.size ? ", first those that stand out" : ""}.`,
    present.length > SLIDE_VALUES && `The first ${SLIDE_VALUES} of ${plural(present.length, "value")}.`,
  ];
  notes.push(cuts.filter(Boolean).join(" "));
  return [
    figureHead("segments", titled(node, `${view.level}s by ${column}, as shares of texts`), [columns, levelChoice(view)], { draw, table: table(ordered), notes }),
    remark,
    element("div.wide", {}, element("table.crosstab", {}, element("thead", {}, head), element("tbody", {}, ...lines.map(line)))),
    pager,
  ];
}
