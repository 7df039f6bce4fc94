// What contents.py wrote. An entry is a row that the page holds or, after those, all the rows of one
// kind that it only counts. An island is a subcluster.

const data = JSON.parse(byId("data").textContent);
const { entries, rows, segments, periods, audit } = data;
/** Where the periods are weeks, the months that the filter offers too. */
const months = periods?.months ?? [];
const nHeld = rows.text.length;
const nEntries = entries.island.length;
const nIslands = data.islands.clusters.length;
const sampled = nEntries > nHeld;
const OFFSET_STEPS = 500;

/** How many rows an entry stands for, and what they weigh in a share. */
const sizeOf = (entry) => (entry < nHeld ? 1 : entries.sizes[entry - nHeld]);
const weightOf = entries.weights ? (entry) => entries.weights[entry] : sizeOf;
const textOf = (row) => rows.texts[rows.text[row]];
/** One spelling for a whole name or cell. */
const looseForm = (words) => fold(words).trim().replace(/\s+/g, " ");
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

// An entry's code in a column stands for one of its values, or for several.
for (const own of segments) {
  own.valuesOf = own.combinations ?? own.values.map((_, value) => [value]);
  own.cells = own.valuesOf.map((ticked) => ticked.map((value) => own.values[value]).join("; "));
}

const islandSizes = new Uint32Array(nIslands);
for (let entry = 0; entry < nEntries; entry++) islandSizes[entries.island[entry]] += sizeOf(entry);

/** By cluster number, its islands that have rows. */
const islandsOf = new Map(data.clusters.map(({ number }) => [number, []]));
islandSizes.forEach((size, island) => size && islandsOf.get(data.islands.clusters[island]).push(island));

/** Each group's rows, largest first. A run with no groups has one, with no name. */
const groupSizes = (() => {
  const sizes = new Map();
  for (const { group, number } of data.clusters) {
    sizes.set(group, (sizes.get(group) ?? 0) + sum(islandsOf.get(number).map((island) => islandSizes[island])));
  }
  return new Map([...sizes].sort((a, b) => b[1] - a[1]));
})();
const groupTitle = (group) => group || "(no group)";

/** Between which two of the trends' starting days each entry lies; −1 with no date. */
const stretches = entries.stretch.map((stretch, entry) => (entries.period[entry] < 0 ? -1 : stretch));
