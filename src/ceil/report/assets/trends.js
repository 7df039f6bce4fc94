// Shares and counts in each period of the --date column.

const USUAL_LINES = 5;

function trendsView(view) {
  const { node, listed, level } = view;
  const [first, end] = [Math.max(selection.from, 0), selection.to < 0 ? periods.labels.length : selection.to + 1];
  const crosstab = selection.crosstab(entries.period, periods.labels.length);
  const totals = crosstab.totals.slice(first, end);
  if (!sum(totals) || !selection.present([node]).length) return [note("No text with a date matches.")];
  const asShares = state.measure !== "count";
  const countsOf = (each) => crosstab.counts(each).slice(first, end);
  const sharesOf = (each) => crosstab.shares(each).slice(first, end);
  const valuesOf = (each) => (asShares ? sharesOf(each) : countsOf(each));

  // The whole comes first where it is the subject: a cluster, or a search's matches.
  const isSubject = !isAboveClusters(node) || selection.searching;
  const moving = movers(node).filter((each) => listed.includes(each));
  const nodes = [...new Set([...(isSubject || !asShares || node.kind !== "root" ? [node] : []), ...moving, ...listed])];
  const keyOf = (each) => `${each.kind}-${each.number ?? 0}`;
  const usual = isSubject ? [node] : (moving.length ? moving : listed).slice(0, USUAL_LINES);
  const drawn = "lines" in state ? state.lines.split(",").flatMap((key) => nodes.filter((each) => keyOf(each) === key)) : usual;

  const partial = periods.partial && end === periods.labels.length;
  const lines = drawn.map((each, index) => ({ label: titleOf(each), values: valuesOf(each), colour: index % COLOURS }));
  const draw = () => lineChart(lines, periodTitles.slice(first, end), { asShares, partial });
  const table = () => [
    [periods.unit, "level", "number", "name", "count", "share"],
    ...nodes.flatMap((each) => {
      const shares = sharesOf(each);
      return countsOf(each).map((count, at) => [periods.labels[first + at], each.kind, each.number, titleOf(each), count, rounded(shares[at])]);
    }),
  ];
  const cutWeeks = [
    months.includes(state.from) && daysOf(state.from)[0] > daysOf(periods.labels[first])[0] && "first",
    months.includes(state.to) && daysOf(state.to)[1] < daysOf(periods.labels[end - 1])[1] && "last",
  ].filter(Boolean);
  const undated = selection.count(node) - sum(countsOf(node));
  const notes = [[
    periods.unit === "week" && "A week is named by its Monday.",
    partial && `The last ${periods.unit} is incomplete.`,
    cutWeeks.length > 0 && `The filter cuts the ${cutWeeks.join(" and the ")} week short.`,
    undated > 0 && `Not shown: ${plural(undated, countedNoun())} with no date.`,
  ].filter(Boolean).join(" ")];
  const title = titled(node, `${asShares ? "share of texts" : `${countedNoun()}s`} by ${periods.unit}`);
  const [look, width] = [lookOf(document.body), Math.max(240, byId("panel").clientWidth - 32)];
  const chart = picture(width, draw()(look, width));
  chart.setAttribute("role", "img");
  chart.setAttribute("aria-label", `${title}. The button Numbers saves them as a table.`);

  const line = (each) => {
    const [trend, index] = [findings.trends.get(each), drawn.indexOf(each)];
    const onchange = () => go({ page: state.page ?? null, lines: (index < 0 ? [...drawn, each] : drawn.filter((other) => other !== each)).map(keyOf).join() }, true);
    const steady = each.members?.length === 1 && !selection.searching && !each.isNew && !periods.trends.some(({ cluster }) => cluster === each.number);
    return element(
      "li",
      { id: keyOf(each) },
      element("input", { type: "checkbox", id: `line-${keyOf(each)}`, checked: index >= 0, ariaLabel: `Draw ${titleOf(each)}`, onchange }),
      link("a", opening(each), element("bdi.name", {}, titleOf(each))),
      element("span.count", {}, whole(sum(countsOf(each)))),
      sparkline(valuesOf(each), index < 0 ? look.muted : look.colours[index % COLOURS]),
      element("span.quiet.verdict", {}, badge(each), trend ? ` ${trendWords(trend, each)}` : steady && (selection.filtered ? "steady in all rows" : "steady")),
    );
  };
  const [shown, pager] = paged(nodes);
  const measures = choice("measure", [[null, "Share"], ["count", "Count"]], asShares ? null : "count");
  const rule = selection.searching ? "A search's matches are not tested." : "A cluster is rising or falling only where its share changes by more than chance. “Through copies” means that the change needs a flood of one text.";
  return [
    figureHead("trends", title, [measures, levelChoice({ node, level })], { draw, table, notes, hasShares: asShares, variant: "lines" in state ? drawn.map(titleOf).join(" ") : level && `${level}s` }),
    element("div.chart", {}, chart),
    note([...notes, rule, selection.filtered && TESTED_ON_ALL].filter(Boolean).join(" ")),
    element("ol.lines", {}, ...shown.map(line)),
    pager,
  ];
}
