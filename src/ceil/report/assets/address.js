// The address holds the whole view, as in "#view=texts&cluster=3&q=refund&by.channel=app".

/** A page that is embedded in a notebook has no address or history of its own. */
const hasAddress = location.protocol !== "about:";
/** The parts of an address that leave out no rows, or that their view checks. */
const VIEW_PARTS = [...LEVELS, "view", "level", "lines", "page", "order", "column", "measure", "q", "in"];
/** The parts that filter, each with its values. */
const FILTER_PARTS = new Map([
  ["show", ["outliers", "second"]],
  ...(data.groupColumn === null ? [] : [["group", [...groupSizes.keys()]]]),
  ...(periods ? ["from", "to"] : []).map((key) => [key, [...periods.labels, ...months]]),
  ...segments.map(({ column, values }) => [`by.${column}`, values]),
]);

/** The address's parts, as this page spells them; and a sentence for each that it could not take as it is. */
let state, addressFaults;
readAddress(location.hash);

function readAddress(hash) {
  [state, addressFaults] = [{}, []];
  const keys = [...VIEW_PARTS, ...FILTER_PARTS.keys()];
  for (const [givenKey, given] of new URLSearchParams(hash.slice(1))) {
    const key = meant(givenKey, keys) ?? meant(`by.${givenKey}`, keys);
    const isDate = key === "from" || key === "to";
    const listed = FILTER_PARTS.has(key) ? meant(given, FILTER_PARTS.get(key)) : given;
    const byMonth = months.length > 0 && given.split("-").length < 3;
    const value = listed ?? (isDate ? periodOf(given, key === "to", byMonth ? months : periods.labels) : undefined);
    const fault = (words) => addressFaults.push(`“${givenKey}=${given}” in the address ${words}.`);
    if (key === undefined) fault("was not applied: that filter is not in this report");
    else if (value === undefined) fault(`was not applied: that ${isDate ? "date" : "value"} is not in this report`);
    else if (key in state && state[key] !== value) fault(`was not applied: “${key}” takes one value`);
    else {
      state[key] = value;
      if (listed === undefined) fault(`is taken as ${key} the ${byMonth ? "month" : periods.unit === "week" ? "week of" : periods.unit} ${value}`);
    }
  }
}

/** The option that is spelled so, or else the only one that differs in case, accents or spaces. */
function meant(given, options) {
  if (options.includes(given)) return given;
  const alike = options.filter((option) => looseForm(option) === looseForm(given));
  return alike.length === 1 ? alike[0] : undefined;
}

/** The first and the last day of a year, month or day. */
function calendarDays(date) {
  const [year, month, day] = date.split("-").map(Number);
  return [Date.UTC(year, (month ?? 1) - 1, day ?? 1), day ? Date.UTC(year, month - 1, day) : Date.UTC(year, month ?? 12, 0)];
}

/** The first and the last day of one of the periods or `months`. */
function daysOf(label) {
  const [[first, last], [year, month, day]] = [calendarDays(label), label.split("-").map(Number)];
  const more = { quarter: 2, year: 11 }[periods.unit];
  return [first, more ? Date.UTC(year, month + more, 0) : last + (periods.unit === "week" && day ? 6 * 24 * 3600 * 1000 : 0)];
}

/** The first of the `labels` that has a day of this year, month or day; or the last. */
function periodOf(date, last, labels = periods.labels) {
  if (!/^\d{4}(-\d\d?){0,2}$/.test(date)) return undefined;
  const [start, end] = calendarDays(date);
  const isReal = new Date(start).toISOString().startsWith(date.replace(/-(\d)\b/g, "-0$1"));
  const touched = labels.filter((label) => daysOf(label)[0] <= end && daysOf(label)[1] >= start);
  return isReal ? touched.at(last ? -1 : 0) : undefined;
}

/** The address after these changes. Null removes a part, and any change leads to the first page. */
function addressWith(changes) {
  const parts = Object.entries({ ...state, page: null, ...changes }).filter(([, value]) => value !== null);
  return `#${new URLSearchParams(parts)}`;
}

/** The changes that open a node. */
function opening(node) {
  const { kind, number } = opened(node);
  return { theme: null, cluster: null, subcluster: null, level: null, lines: null, ...(kind === "root" ? {} : { [kind]: number }) };
}

function visit(address, replace = false) {
  if (hasAddress && address !== (location.hash || "#")) history[replace ? "replaceState" : "pushState"](null, "", address);
  readAddress(address);
  render();
}

const go = (changes, replace) => visit(addressWith(changes), replace);
const link = (selector, changes, ...children) => element(selector, { href: addressWith(changes) }, ...children);

/** The node that the address names, if the tree has it. */
function addressedNode(tree) {
  const kind = LEVELS.findLast((level) => level in state);
  if (!kind) return tree.root;
  const number = Number(state[kind]);
  if (kind === "theme") return tree.themes.length === 1 ? tree.root : tree.themes.find((theme) => theme.number === number);
  return (kind === "cluster" ? tree.clusterOf : tree.leafOf).get(number);
}
