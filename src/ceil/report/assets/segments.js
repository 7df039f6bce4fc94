// Shares in each value of each --by column.

/** A slide has room for so many values; and for fewer of them with intervals. */
const [SLIDE_VALUES, SLIDE_ESTIMATES] = [9, 5];
/** What a share takes up in a slide's table; and one with its interval. */
const [SHARE_WIDTH, ESTIMATE_WIDTH] = [56, 110];
/** A wide table gets shorter pages, as it is slow to lay out. */
const PAGE_CELLS = 400;

/** The index of the column that the view shows. */
const shownSegment = () => Math.max(0, segments.findIndex(({ column }) => column === state.column));

/** One column's figures within the selection. */
class Breakdown {
  constructor(index) {
    const { column, values, combinations } = segments[index];
    Object.assign(this, { column, values, combinations, index, verdicts: findings.verdicts[index], crosstab: selection.bySegment(index) });
    this.present = [...this.values.keys()].filter((value) => this.crosstab.totals[value]);
  }

  /** A node's figures in each value that has rows. */
  cells(node) {
    const { totals, counts, shares, elsewhere } = this.crosstab;
    const [count, share, other] = [counts(node), shares(node), elsewhere(node)];
    return this.present.map((value) => {
      const [found, place] = [this.verdicts.get(node)?.[value], [this.index, value]];
      const shows = found && fits(found.verdict, share[value], other[value], selection.filtered);
      const corrected = corrections.apply && { estimate: corrections.of(node, place), audited: corrections.audited(place) };
      return { value: this.values[value], count: count[value], total: totals[value], share: share[value], ...(shows && found), ...corrected };
    });
  }

  /** The changes that open a cell's texts. */
  toTexts = (node, value) => ({ ...opening(node), view: "texts", [`by.${this.column}`]: value });

  table(nodes) {
    const line = (node, cell) => [
      ...[this.column, cell.value, node.kind, node.number, titleOf(node), ...(corrections.apply ? estimateCells(cell.estimate, cell.audited) : [])],
      ...[cell.count, rounded(cell.share), cell.verdict, ...(audit ? [cell.borne] : [])],
    ];
    const shares = corrections.apply ? [...ESTIMATE_COLUMNS, "count", "counted_share"] : ["count", "share"];
    return [["column", "value", "level", "number", "name", ...shares, "verdict", ...(audit ? ["audit"] : [])], ...nodes.flatMap((node) => this.cells(node).map((cell) => line(node, cell)))];
  }

  notes({ node, level }) {
    const tested = node.kind === "cluster" || level === "cluster";
    const key = tested ? `▲ ▼ A cluster's share is higher or lower than in the other values, by more than chance${audit ? `, in ${OWN_COUNT}` : ""}.` : "Only clusters are tested.";
    const copied = [...this.verdicts.values()].flatMap(Object.values).some(({ verdict }) => verdict !== sideOf(verdict));
    return [
      this.combinations && "A text counts under each of its values, so they add up to more than all.",
      selection.searching ? "Shares are of all the texts of a value. A search's matches are not tested." : key,
      tested && copied && "△ ▽ It is higher or lower through copies of one text.",
      selection.filtered && TESTED_ON_ALL,
    ].filter(Boolean);
  }
}

/** A cell on a slide. Among corrected shares, one that is only counted has a star. */
function cellFigures({ share, estimate, verdict, borne }) {
  const figures = estimate ? estimateWords(estimate) : `${percent(share)}${corrections.apply ? "*" : ""}`;
  return marked(figures, verdict).replace(" ", verdict && borne ? `${AUDIT_VERDICTS[borne][1]} ` : " ");
}

/** What the marks of these cells mean, for a slide. */
const markNotes = (cells) => [
  cells.some(({ borne }) => borne) && Object.values(AUDIT_VERDICTS).map(([words, mark]) => `${mark} ${capital(words)}.`).join("  "),
  corrections.apply && cells.some(({ estimate }) => !estimate) && `* No row of this value is audited, so this is ${OWN_COUNT}.`,
];

/** A verdict has its colour unless it stands beside a corrected share that does not bear it out. */
const tintOf = ({ verdict, borne, estimate }) => (estimate && borne !== "borne out" ? undefined : verdict);
const sharesWord = () => (corrections.apply ? "corrected share" : "share");

function segmentsView(view) {
  const { node, listed } = view;
  if (!listed.length && isAboveClusters(node)) return [note("No text matches.")];
  const breakdown = new Breakdown(shownSegment());
  const columns = choice("column", segments.map(({ column }) => [column, column]), breakdown.column) || element("h3", {}, "By ", element("bdi", {}, breakdown.column));
  return (!isAboveClusters(node) || (selection.searching && !state.level) ? segmentBars : segmentTable)(view, breakdown, columns);
}

/** One node's share in each value. */
function segmentBars(view, breakdown, columns) {
  const { node } = view;
  const [cells, notes, colour] = [breakdown.cells(node), breakdown.notes(view), node.colour ?? 0];
  const amount = ({ count, total }) => `${whole(count)} of ${whole(total)}`;
  const bars = cells.map((cell) => ({ ...barOf(cell.share, cell.estimate), label: cell.value, colour, figures: `${cellFigures(cell)}${cell.estimate ? "" : ` (${amount(cell)})`}` }));
  const most = longest(bars);
  const item = (cell, index) => {
    const flag = Boolean(cell.verdict) && element(tintOf(cell) ? `span.badge.${sideOf(cell.verdict)}` : "span.badge", {}, marked(cell.verdict, cell.verdict));
    const parts = [element("bdi.name", {}, cell.value), corrections.apply && element("span.quiet", {}, auditedWords(cell.audited)), flag, auditVerdict(cell.borne)];
    return barItem(breakdown.toTexts(node, cell.value), `value-${index}`, { colour }, parts, barFigures(amount(cell), cell.share, cell.estimate), shareBar(bars[index], most));
  };
  const slideNotes = [...notes, ...markNotes(cells), cells.length > PAGE_SIZE && `The first ${PAGE_SIZE} of ${plural(cells.length, "value")}.`, corrections.apply && BAR_KEY];
  const figure = { draw: () => barChart(bars.slice(0, PAGE_SIZE)), table: () => breakdown.table([node]), notes: slideNotes, isCorrected: corrections.apply };
  return [
    figureHead("segments", titled(node, `${sharesWord()} of texts by ${breakdown.column}`), [columns, isAboveClusters(node) && levelChoice({ node })], figure),
    element("ol.nodes", {}, ...cells.map(item)),
    clearDifferences(node, breakdown),
    note(notes.join(" ")),
  ];
}

const auditedWords = (count) => (count ? `${whole(count)} audited` : `not audited: ${OWN_COUNT}`);

/** The pairs of values between which the audit finds a cluster's share to differ, the widest first. */
function clearDifferences(node, { index }) {
  const found = corrections.apply && !selection.filtered ? audit.differences.filter(({ cluster, column }) => cluster === node.number && column === index) : [];
  const item = ({ value, other, difference, low, high }) => {
    const [upper, lower, least, most] = difference > 0 ? [value, other, low, high] : [other, value, -high, -low];
    return element("li", {}, element("bdi", {}, upper), ` is ${plural(points(Math.abs(difference)), "point")} (${points(least)}–${points(most)}) above `, element("bdi", {}, lower));
  };
  found.sort((a, b) => Math.abs(b.difference) - Math.abs(a.difference));
  return found.length > 0 && element("section", { id: "differences" }, element("h3", {}, "Clear differences in the audit"), element("ol", {}, ...found.map(item)));
}

/** Each listed node's share in each value. */
function segmentTable(view, breakdown, columns) {
  const { present, values, column, verdicts, crosstab } = breakdown;
  const [listed, notes] = [corrections.listed(view), breakdown.notes(view)];
  const standingOut = new Set(listed.filter((node) => verdicts.has(node) && breakdown.cells(node).some(({ verdict }) => verdict)));
  const ordered = [...listed].sort((a, b) => standingOut.has(b) - standingOut.has(a));
  const [shown, pager] = paged(ordered, Math.max(10, Math.min(PAGE_SIZE, Math.floor(PAGE_CELLS / present.length))));
  const lines = shown.map((node) => ({ node, cells: [{ share: selection.share(node), count: selection.count(node), estimate: corrections.of(node) }, ...breakdown.cells(node)] }));

  const most = longest(lines.flatMap(({ cells }) => cells.map(({ share, estimate }) => barOf(share, estimate))));
  const figure = (box, { share, count, verdict, borne, estimate }, node) => {
    const own = marked(percent(share), verdict);
    if (corrections.apply) {
      const counted = node.kind !== "label" && element("span.own", {}, `ceil's count ${own}`);
      return filled(box, [estimate && estimateFigure(estimate), estimate && shareBar(estimate, most), counted, auditVerdict(borne)].filter(Boolean));
    }
    // The bar is a background, as there are thousands of cells to lay out.
    box.style.backgroundSize = `${(80 * share) / most || 0}% 4px`;
    return filled(box, [element("span.share", {}, own), element("span.count", {}, whole(count)), auditVerdict(borne)].filter(Boolean));
  };
  const line = ({ node, cells: [all, ...cells] }) => {
    const isLabel = node.kind === "label";
    const box = (cell) => (isLabel ? element("span") : link("a", breakdown.toTexts(node, cell.value)));
    return coloured(element(
      isLabel ? "tr.label" : "tr",
      { id: nodeId(node) },
      element("th", { scope: "row" }, isLabel ? element("span.line", {}, swatch(node), element("bdi.name", {}, labelOf(node))) : link("a.line", opening(node), swatch(node), nameOf(node))),
      element("td.all", {}, figure(element("span"), all, node)),
      ...cells.map((cell) => element(tintOf(cell) ? `td.${sideOf(cell.verdict)}` : "td", {}, figure(box(cell), cell, node))),
    ), node);
  };
  const top = (words, total, place) => element(
    "th",
    { scope: "col" },
    element("bdi", {}, words),
    element("span.count", {}, selection.searching && "of ", whole(total)),
    corrections.apply && element("span.own", {}, auditedWords(corrections.audited(place))),
  );
  const head = element("tr", {}, element("th", { scope: "col" }, capital(view.level)), top("All", selection.total), ...present.map((value) => top(values[value], crosstab.totals[value], [breakdown.index, value])));

  const { draw, cuts } = tableSlide(lines, ["All", ...present.map((value) => values[value])], listed.length, view.level, standingOut.size > 0);
  const title = titled(view.node, `${view.level}s by ${column}, as ${sharesWord()}s of texts`);
  return [
    figureHead("segments", title, [columns, levelChoice(view)], { draw, table: () => breakdown.table(ordered), notes: [...notes, ...cuts], isCorrected: corrections.apply }),
    note(notes.join(" ")),
    element("div.wide", {}, element(corrections.apply ? "table.crosstab.corrected" : "table.crosstab", {}, element("thead", {}, head), element("tbody", {}, ...lines.map(line)))),
    pager,
  ];
}

/** As much of a table as a slide holds, and the notes on its marks and on what it `cuts`. */
function tableSlide(lines, headings, nLines, level, isOrdered) {
  const kept = headings.slice(0, 1 + (corrections.apply ? SLIDE_ESTIMATES : SLIDE_VALUES));
  const drawn = lines.slice(0, tableLines(kept.length * (corrections.apply ? ESTIMATE_WIDTH : SHARE_WIDTH))).map(({ node, cells }) => ({ node, cells: cells.slice(0, kept.length) }));
  const draw = () => tableChart(kept, drawn.map(({ node, cells }) => ({ label: labelOf(node), cells: cells.map((cell) => ({ figures: cellFigures(cell), verdict: tintOf(cell) })) })));
  const omitted = [
    drawn.length < nLines && `${drawn.length} of ${plural(nLines, level)}${isOrdered ? ", first those that stand out" : ""}.`,
    kept.length < headings.length && `The first ${kept.length - 1} of ${plural(headings.length - 1, "value")}.`,
  ];
  return { draw, cuts: [...markNotes(drawn.flatMap(({ cells }) => cells)), omitted.filter(Boolean).join(" ")] };
}
