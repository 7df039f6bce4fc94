// What several views are built from. Users' text only ever goes in as text nodes.

const PAGE_SIZE = 50;
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
/** Each verdict of breakdown.csv and trends.csv, in the order of lists: its side and its mark. */
const VERDICTS = {
  high: ["high", "▲"], rising: ["high", "▲"], "high through copies": ["high", "△"], "rose through copies": ["high", "△"],
  low: ["low", "▼"], falling: ["low", "▼"], "low through copies": ["low", "▽"], "fell through copies": ["low", "▽"],
};
const sideOf = (verdict) => VERDICTS[verdict]?.[0];

function percent(share) {
  if (!Number.isFinite(share)) return "–";
  return share > 0 && share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

const marked = (words, verdict) => (sideOf(verdict) ? `${VERDICTS[verdict][1]} ${words}` : words);
const capital = (words) => words[0].toUpperCase() + words.slice(1);
const nameOf = (node) => element("bdi.name", {}, node.name);
const button = (selector, id, words, onclick) => element(`button${selector}`, { id, type: "button", onclick }, words);

/** "2025-03-04" as "4 Mar 2025", and "2025-03" as "Mar 2025". */
function dayTitle(label) {
  const [year, month, day] = label.split("-").map(Number);
  return [day, MONTHS[month - 1], year].filter(Boolean).join(" ");
}
const periodTitles = periods?.labels.map((label) => {
  const [year, month] = label.split("-").map(Number);
  return { year: `${year}`, quarter: `Q${Math.ceil(month / 3)} ${year}` }[periods.unit] ?? dayTitle(label);
});

/** One by one, as a long text can have more matches than a call can have arguments. */
function filled(node, children) {
  node.replaceChildren();
  for (const child of children) node.append(child);
  return node;
}

/** Calls `enter` when the pointer or the focus comes to a node, and `leave` when it goes. */
function watch(node, enter, leave) {
  for (const event of ["pointerenter", "focusin"]) node.addEventListener(event, enter);
  for (const event of ["pointerleave", "focusout"]) node.addEventListener(event, leave);
  return node;
}

/** The items of the page that the address names, and the buttons for the other pages. */
function paged(items, size = PAGE_SIZE) {
  const last = Math.max(0, Math.ceil(items.length / size) - 1);
  const page = Math.max(0, Math.min(last, Math.trunc(Number(state.page) - 1) || 0));
  const start = page * size;
  const shown = items.slice(start, start + size);
  const turn = (words, to) => {
    const onclick = () => {
      go({ page: to ? to + 1 : null });
      byId("panel").scrollIntoView();
    };
    return Object.assign(button(".plain", `page-${words.toLowerCase()}`, words, onclick), { disabled: to < 0 || to > last });
  };
  const range = `${whole(start + 1)}–${whole(start + shown.length)} of ${whole(items.length)}`;
  return [shown, last > 0 && element("nav.pager", { ariaLabel: "Pages" }, turn("Previous", page - 1), range, turn("Next", page + 1))];
}

/** Links that set one part of the address to one of `options`: [value, words]. */
function choice(key, options, current) {
  const option = ([value, words]) => Object.assign(link("a", { [key]: value, ...(key === "level" && { lines: null }) }, words), { id: `${key}-${value}`, ariaCurrent: value === current ? "true" : null });
  return options.length > 1 && element("nav.choices", { ariaLabel: capital(key) }, ...options.map(option));
}

const levelChoice = ({ node, level }) => choice("level", levelsBelow(node).map((each) => [each, `${capital(each)}s`]), level);

/** What is counted, and a node's name beside its count. */
const countedNoun = () => (selection.cells ? "matching row" : selection.searching ? "matching text" : "text");
const titleOf = (node) => (node.kind === "root" && selection.searching ? "Matching texts" : node.name);

/** What the filters and the search leave, in words. */
function filterWords() {
  const { values, from, to } = selection;
  const end = (label, index) => (months.includes(label) ? dayTitle(label) : `${periods.unit === "week" ? "the week of " : ""}${periodTitles[index]}`);
  const span = [from >= 0 && `from ${end(state.from, from)}`, to >= 0 && `to ${end(state.to, to)}`].filter(Boolean).join(" ");
  return [
    data.groupColumn !== null && `${data.groupColumn}: ${groupTitle(tree.group)}`,
    ...segments.map(({ column, values: names }, index) => values[index] >= 0 && `${column}: ${names[values[index]]}`),
    span,
    selection.searching && `${selection.cells ? `rows with ${cellWords(selection.cells)}` : `texts that match ${state.q}`}${sampled ? ", in a sample" : ""}`,
  ].filter(Boolean);
}

/** A saved chart's last lines: its source and filters, the texts that it draws, and what their shares are of. */
function captionLines(node) {
  const [about, all] = [[data.title, ...filterWords()].join(" · "), plural(selection.total, "text")];
  if (node.kind === "root" && !selection.searching) return [`${about} · ${all}`];
  const where = node.kind === "root" ? "" : ` in this ${node.kind}`;
  return [about, `${plural(selection.count(node), countedNoun())}${where}, out of ${all}`];
}

/** A table of shares, with a last column for what weights them. */
const namingWeights = (lines) => (data.weightColumn === null ? lines : lines.map((line, index) => [...line, index ? data.weightColumn : "share_weighted_by"]));

/** What a download is, between its source and its filters. */
const downloadName = (...words) => [data.title.replace(/(\.[a-z]\w{1,6})+$/i, ""), ...words, ...filterWords()].filter(Boolean).join(" ");

/**
 * A heading with its controls, and buttons that save its chart, its `table` of numbers and the rows behind them.
 * `variant` tells its files from others of that title.
 */
function figureHead(id, title, controls, { draw, table, notes = [], variant, isCorrected = false, hasShares = true }) {
  const name = () => downloadName(title, variant);
  const pictureName = () => downloadName(title, variant, state.page && `page ${state.page}`);
  const chart = () => slide(title, [...notes.filter(Boolean), basisLine(isCorrected, hasShares), ...captionLines(view.node)], draw());
  const saves = element(
    "div.saves",
    { role: "group", ariaLabel: `Save ${title}` },
    "Save",
    button(".plain", `${id}-png`, "PNG", () => savePng(pictureName(), chart())),
    button(".plain", `${id}-svg`, "SVG", () => saveSvg(pictureName(), chart())),
    button(".plain", `${id}-csv`, "Numbers", () => download(fileName(name(), "csv"), csv(namingWeights(table())))),
    button(".plain", `${id}-rows`, sampled ? "Sampled rows" : "Rows", () => downloadRows(selection.rowsOf(view.node), view.node)),
  );
  return element("div.tools", {}, ...controls, saves);
}

/** A chart's title, which has to say what it is about once it has left the page. */
const titled = (node, words) => (node.kind === "root" ? capital(words) : `${node.name}: ${words}`);
