// The verdicts of breakdown.csv and trends.csv. The page tests nothing: it only recounts their figures.

const BRIEFLY = 3;
/** As in counting/shares.py. */
const LEAST_ODDS_RATIO = 1.25;

/** Whether a verdict on all rows may stand beside these two shares. Under a filter, they have to show it too. */
function fits(verdict, share, other, filtered) {
  const [more, less] = sideOf(verdict) === "high" ? [share, other] : [other, share];
  return filtered ? more > less && more * (1 - less) >= LEAST_ODDS_RATIO * less * (1 - more) : Number.isFinite(share + other);
}

class Findings {
  constructor(selection, tree) {
    // A verdict is about a whole cluster: not about a search's matches, nor about a merger.
    const tested = (number) => {
      const node = tree.clusterOf.get(number);
      return !selection.searching && node?.members.length === 1 ? node : null;
    };
    const found = (periods?.trends ?? []).filter(({ cluster }) => tested(cluster));
    const table = found.length && selection.sums(weightOf, stretches, 1 + Math.max(...periods.trends.map(({ stretch }) => stretch)));
    /** By cluster: its trend, and its shares before and after that set in, if the filter leaves it to be seen. */
    this.trends = new Map(found.map((trend) => {
      const node = tested(trend.cluster);
      const weights = table.of(node);
      const share = (...range) => sum(weights.slice(...range)) / sum(table.totals.slice(...range));
      return [node, { ...trend, before: share(0, trend.stretch), after: share(trend.stretch) }];
    }).filter(([, { trend, before, after }]) => fits(trend, after, before, selection.filtered)));
    /** For each column, by cluster, each value's `verdict`, and whether the audit bears it out. */
    this.verdicts = segments.map(({ verdicts }) => {
      const byCluster = new Map();
      for (const [value, cluster, verdict, borne] of verdicts) {
        const node = tested(cluster);
        if (node) byCluster.set(node, { ...byCluster.get(node), [value]: { verdict, borne } });
      }
      return byCluster;
    });
  }

  /** "new", a verdict or nothing. */
  movement(node) {
    const trend = this.trends.get(node);
    return node.isNew || trend?.isNew ? "new" : trend?.trend;
  }
}

function badge(node) {
  const movement = findings.movement(opened(node));
  return Boolean(movement) && element(`span.badge.${sideOf(movement) ?? movement}`, {}, marked(movement, movement));
}

function trendWords({ before, after, since, trend }, node) {
  const untold = findings.movement(node) === "new" && trend.endsWith("copies") ? ", through copies" : "";
  return `${percent(before)} → ${percent(after)} since ${dayTitle(since)}${untold}`;
}

/** The clusters inside `outer` that are new, rising or falling: in that order, and the largest change first. */
function movers(outer) {
  const rank = (node) => ["new", ...Object.keys(VERDICTS)].indexOf(findings.movement(node));
  const change = (node) => Math.abs(findings.trends.get(node)?.after - findings.trends.get(node)?.before) || 0;
  const own = selection.present(tree.clusters.filter((node) => findings.movement(node) && isWithin(node, outer)));
  return own.sort((a, b) => rank(a) - rank(b) || change(b) - change(a));
}

/** Where a cluster inside `outer` stands out in a segment, the largest difference first. */
function differences(outer) {
  return segments.flatMap(({ column, values }, index) => {
    const own = [...findings.verdicts[index]].filter(([node]) => isWithin(node, outer));
    if (!own.length) return [];
    // A value is compared with the others, also where it is the one that is filtered for.
    const chosen = selection.values[index];
    const among = chosen < 0 ? selection : new Selection({ ...state, [`by.${column}`]: null }, tree);
    const table = among.bySegment(index);
    return own.flatMap(([node, verdicts]) => {
      const [shares, elsewhere] = [table.shares(node), table.elsewhere(node)];
      const all = Object.entries(verdicts).map(([value, { verdict, borne }]) => [Number(value), verdict, borne]).filter(([value, verdict]) => fits(verdict, shares[value], elsewhere[value], among.filtered));
      // Where one value is high, that the others are low is no news.
      const high = all.filter(([, verdict]) => sideOf(verdict) === "high");
      const telling = chosen >= 0 ? all.filter(([value]) => value === chosen) : high.length ? high : all;
      return telling.map(([value, verdict, borne]) => ({ node, column, value: values[value], verdict, borne, share: shares[value], elsewhere: elsewhere[value] }));
    });
  }).sort((a, b) => Math.abs(b.share - b.elsewhere) - Math.abs(a.share - a.elsewhere));
}

function findingCards(outer) {
  if (selection.searching || outer.kind === "subcluster") return false;
  const card = (id, title, items, line, nothing) => {
    const more = items.length > BRIEFLY ? `All ${whole(items.length)} →` : "More →";
    const head = element("div.line", {}, element("h3", {}, title), Boolean(VIEWS[id].shown) && link("a.number", { view: id, level: null }, more));
    const shown = VIEWS[id].shown ? items.slice(0, BRIEFLY) : items;
    return element("section.finding", { id: `found-${id}` }, head, items.length ? element("ol", {}, ...shown.map(line)) : element("p.quiet", {}, nothing));
  };
  const item = (node, flag, ...words) => {
    const name = node !== outer && link("a.line", opening(node), swatch(node), nameOf(node));
    return element("li", {}, name, element("p.quiet", {}, flag, " ", ...words));
  };
  const moving = movers(outer);
  const mover = (node) => {
    const trend = findings.trends.get(node);
    return item(node, badge(node), trend ? trendWords(trend, node) : `${plural(selection.count(node), "text")}, from the last update`);
  };
  const difference = ({ node, column, value, verdict, borne, share, elsewhere }) => {
    const flag = element(`span.badge.${sideOf(verdict)}`, { title: `${capital(verdict)} in this ${column}` }, marked("", verdict), element("bdi", {}, segments.length > 1 ? `${column}: ${value}` : value));
    return item(node, flag, `${percent(share)} vs ${percent(elsewhere)} elsewhere${verdict === sideOf(verdict) ? "" : ", through copies"}`, auditVerdict(borne));
  };
  const merged = outer.members?.length > 1 && "A merged cluster is tested by ceil apply.";
  const cards = [
    (periods || moving.length > 0) && card("trends", "What is changing", moving, mover, merged || (selection.filtered && "No trend shows within the filter.") || "No share rises or falls by more than chance."),
    segments.length > 0 && card("segments", "Where segments differ", differences(outer), difference, merged || (selection.filtered && "No difference shows within the filter.") || "No share differs by more than chance."),
  ].filter(Boolean);
  const remark = [corrections.apply && `These findings are in ${OWN_COUNT}.`, selection.filtered && TESTED_ON_ALL].filter(Boolean).join(" ");
  return cards.length > 0 && element("div.findings", {}, ...cards, Boolean(remark) && element("p.quiet.tested", {}, remark));
}

const TESTED_ON_ALL = "The figures follow the filter. The verdicts are from the test of all rows, and are left out where these figures do not show them.";
