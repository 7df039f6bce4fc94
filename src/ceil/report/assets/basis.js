// What the shares rest on, in words: weights, an audit, or ceil's own count alone.

const OWN_COUNT = "ceil's own count";
/** What the audit says of a segment's verdict: in words, and as a mark on a slide. */
const AUDIT_VERDICTS = {
  "borne out": ["borne out by the audit", "✓"],
  "not borne out": ["not borne out by the audit", "✗"],
  "too few rows": ["too few audited rows to tell", "?"],
};

const points = (share) => Math.round(100 * share);
const wholePercent = (share) => (share > 0 && points(share) === 0 ? "<1%" : `${points(share)}%`);
const intervalWords = ({ low, high }) => `(${points(low)}–${Math.max(1, points(high))}%)`;
const estimateWords = (estimate) => `${wholePercent(estimate.share)} ${intervalWords(estimate)}`;
const estimateFigure = (estimate) => element("span.estimate", {}, element("strong", {}, wholePercent(estimate.share)), " ", element("span.interval", {}, intervalWords(estimate)));
const auditVerdict = (borne) => Boolean(borne) && element(`span.audit-verdict${borne === "borne out" ? ".holds" : ""}`, {}, [...AUDIT_VERDICTS[borne]].reverse().join(" "));

/** For a table of numbers, in whole per cents. */
const ESTIMATE_COLUMNS = ["corrected_share", "low", "high", "audited_rows"];
const estimateCells = (estimate, audited) => [...["share", "low", "high"].map((key) => estimate && points(estimate[key]) / 100), audited];

/** A bar to a share, as a part of the `most`; with its interval, if it has one. */
function shareBar({ share, low, high }, most) {
  const track = bar(share / most || 0);
  if (high === undefined) return track;
  const whisker = element("i.whisker");
  Object.assign(whisker.style, { left: `${(100 * low) / most}%`, width: `${(100 * (high - low)) / most}%` });
  track.append(whisker);
  return track;
}

function correctedWords() {
  const within = selection.filtered ? `, ${whole(corrections.audited())} of them within the filter` : "";
  return `an audit of ${plural(audit.nRows, "row")}${within}, with 95% intervals`;
}

/** Under the heading of every view. */
function basis({ name, node }) {
  const command = data.editable ? [element("code", {}, "ceil audit DIR -n 200"), ", where DIR is this page's folder."] : [element("code", {}, "model.audit(200)"), "."];
  const unchecked = [`The shares are ${OWN_COUNT}, and unchecked.`, ...(data.auditable ? [" To check them, run ", ...command] : [])];
  const audited = () => (corrections.apply ? [`The shares are corrected by ${correctedWords()}.`] : [element("strong", {}, `These figures are ${OWN_COUNT}.`), ` ${corrections.obstacle}`]);
  const weighted = data.weightColumn === null ? [] : [" Shares, but not counts, are weighted by “", element("bdi.column", {}, data.weightColumn), "”."];
  const remarks = name === "overview" && node.kind === "root" ? [data.teacherNote, ...(audit?.remarks ?? [])].filter(Boolean) : [];
  return element("div.quiet", { id: "basis" }, element("p", {}, ...(audit ? audited() : unchecked), ...weighted), ...remarks.map((words) => element("p.remark", {}, words)));
}

/** The same for a chart, which leaves the page. */
function basisLine(isCorrected, hasShares) {
  const source = isCorrected ? `Corrected by ${correctedWords()}.` : `By ${OWN_COUNT}, ${audit ? "not corrected by the audit" : "unchecked"}.`;
  return hasShares && data.weightColumn !== null ? `${source} Shares are weighted by “${data.weightColumn}”.` : source;
}

/** How right the audit found a cluster. */
function qualityList(node) {
  const own = node.members?.length === 1 && audit?.quality.find(({ cluster }) => cluster === node.number);
  if (!own) return false;
  if (!own.audited) return element("p.quiet", { id: "quality" }, "No audited row is in this cluster or belongs in it, so its precision and recall are unknown.");
  const fact = (label, figure, meaning) => element("div", {}, element("dt", {}, label), element("dd", {}, element("strong", { dir: "auto" }, figure), element("span.quiet", {}, meaning)));
  const rate = (label, share, meaning) => (share === null ? fact(label, "unknown", "") : fact(label, wholePercent(share), meaning));
  const other = data.clusters.find(({ name }) => name === own.mistaken_for);
  const facts = element(
    "dl",
    {},
    rate("Precision", own.precision, "of its audited rows belong here"),
    rate("Recall", own.recall, "of those that belong here were put here"),
    Boolean(own.mistaken_for) && fact("Mistaken for", tree.clusterOf.get(other?.number)?.name ?? own.mistaken_for, "is where most of the missed ones went"),
  );
  const rowsBehind = `From ${plural(own.audited, "audited row")} in it or belonging in it${selection.filtered || selection.searching ? ", whatever the filter" : ""}.`;
  return element("div", { id: "quality" }, facts, element("p.quiet", {}, rowsBehind));
}
