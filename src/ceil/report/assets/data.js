// The clustering, and the questions the page asks of it. Texts are known by their index.

const data = JSON.parse(byId("data").textContent);
const { texts, counts, labels, history: iterations, facts } = data;
const fromGrid = (position) => position / 65535;
const xs = Float32Array.from(data.x, fromGrid);
const ys = Float32Array.from(data.y, fromGrid);
const confidence = Float32Array.from(data.confidence, (thousandths) => thousandths / 1000);
const clusters = data.clusters.map((cluster, id) => {
  const [x, y, radius] = cluster.disc.map(fromGrid);
  return { ...cluster, id, x, y, radius };
});
const totalRows = clusters.reduce((sum, cluster) => sum + cluster.size, 0);
const outliers = new Set(data.outliers);
const totalOutliers = clusters.reduce((sum, cluster) => sum + cluster.outliers, 0);
/** Outliers keep their nearest cluster, but count towards no share. */
const shareOf = (cluster) => (cluster.size - cluster.outliers) / Math.max(totalRows - totalOutliers, 1);
const sampled = counts.reduce((sum, count) => sum + count, 0) < totalRows;
const surestFirst = Uint32Array.from(texts.keys()).sort((a, b) => confidence[b] - confidence[a] || a - b);

const searchable = texts.map((text) => (/^[ -~]*$/.test(text) ? text.toLowerCase() : fold(text)));

/** The words of a query; a quoted phrase counts as one. */
function searchTerms(query) {
  const found = fold(query).matchAll(/"([^"]+)"|\S+/g);
  return Array.from(found, (match) => match[1] ?? match[0]);
}

/** The texts that hold every term and are in `cluster`, unless that is null; surest first. */
function findTexts(terms, cluster) {
  const held = new Uint8Array(texts.length);
  for (let text = 0; text < texts.length; text++) {
    if (cluster !== null && labels[text] !== cluster) continue;
    held[text] = terms.every((term) => searchable[text].includes(term));
  }
  return surestFirst.filter((text) => held[text]);
}

/** How many input rows of each cluster these texts stand for. */
function rowsByCluster(found) {
  const rows = new Uint32Array(clusters.length);
  for (const text of found) rows[labels[text]] += counts[text];
  return rows;
}

/** Each cluster's rows on this page: fewer than its size, where the page holds a sample. */
const rowsHeld = rowsByCluster(surestFirst);
