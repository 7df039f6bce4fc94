// The lists and tables beside the map. Users' text only ever goes in as text nodes.

const PAGE_SIZE = 50;

const percent = (share) => `${(100 * share).toFixed(share < 0.1 ? 1 : 0)}%`;
const clusterName = (cluster) => element("bdi.name", {}, cluster.name);
const textBlock = (text, terms) => element("p.text", { dir: "auto" }, ...highlight(texts[text], terms));

function textFigures(text) {
  const repeats = counts[text] > 1 ? `${whole(counts[text])} rows · ` : "";
  const outlier = outliers.has(text) ? "outlier · " : "";
  return element("span.number", { title: "Confidence" }, `${outlier}${repeats}${Math.round(100 * confidence[text])}%`);
}

function tooltipContent(text, terms) {
  const cluster = clusters[labels[text]];
  return [textBlock(text, terms), element("p.line.about", {}, swatch(cluster), clusterName(cluster), textFigures(text))];
}

/** Calls `enter` when the pointer or the focus comes to a node, and `leave` when it goes. */
function watch(node, enter, leave) {
  for (const event of ["pointerenter", "focusin"]) node.addEventListener(event, enter);
  for (const event of ["pointerleave", "focusout"]) node.addEventListener(event, leave);
  return node;
}

/** One page of `items` as an `<ol>`, and buttons for the other pages. */
function paged(selector, items, render, page, actions) {
  const start = page * PAGE_SIZE;
  const shown = Array.from(items.slice(start, start + PAGE_SIZE), render);
  const list = element(selector, {}, ...shown);
  if (items.length <= PAGE_SIZE) return [list];
  const turn = (id, words, to) =>
    element("button", { id, disabled: to < 0 || to * PAGE_SIZE >= items.length, onclick: () => actions.turn(to, id) }, words);
  const range = `${whole(start + 1)}–${whole(start + shown.length)} of ${whole(items.length)}`;
  return [list, element("nav.pager", { ariaLabel: "Pages" }, turn("previous", "Previous", page - 1), range, turn("next", "Next", page + 1))];
}

/** `rows` has each cluster's size, or while searching its number of matches. */
function clusterList(listed, rows, { terms, page }, actions) {
  const render = (cluster) => {
    const apart = cluster.outliers ? ` + ${plural(cluster.outliers, "outlier")}` : "";
    const figures = terms.length
      ? `${whole(rows[cluster.id])} of ${whole(rowsHeld[cluster.id])}`
      : `${whole(cluster.size - cluster.outliers)}${apart} · ${percent(shareOf(cluster))}`;
    const button = element(
      "button.cluster",
      { id: `cluster-${cluster.id}`, onclick: () => actions.pick(cluster.id) },
      element("span.line", {}, swatch(cluster), clusterName(cluster), element("span.number", {}, figures)),
      bar(rows[cluster.id] / rows[listed[0].id]),
      element("span.brief", { dir: "auto" }, cluster.keywords.join(" · ")),
      cluster.typical.length > 0 && element("span.brief.example", { dir: "auto" }, texts[cluster.typical[0]]),
    );
    watch(button, () => actions.emphasise({ ringed: cluster }), () => actions.emphasise({ ringed: null }));
    return element("li", {}, coloured(button, cluster));
  };
  return paged("ol.clusters", listed, render, page, actions);
}

function clusterDetail(cluster, withExamples, actions) {
  const figures = `Cluster ${cluster.number} · ${percent(shareOf(cluster))}`;
  const keyword = (word) => element("button", { dir: "auto", title: "Search for this", onclick: () => actions.search(word) }, word);
  const detail = element(
    "div.detail",
    {},
    element("div.line", {}, swatch(cluster), element("h2", {}, clusterName(cluster)), element("span.number", {}, figures)),
    element("p.brief", {}, "Theme: ", element("bdi", {}, cluster.theme), cluster.outliers > 0 && ` · ${plural(cluster.outliers, "outlier")}`),
    element("div.keywords", {}, ...cluster.keywords.map(keyword)),
  );
  if (withExamples) {
    const examples = cluster.typical.map((text) => element("li", {}, textBlock(text, [])));
    detail.append(element("h3", {}, "Typical"), element("ol.typical", {}, ...examples), element("h3", {}, "All texts"));
  }
  return coloured(detail, cluster);
}

function textList(found, { terms, cluster: picked, page }, actions) {
  const render = (text) => {
    const cluster = clusters[labels[text]];
    const link = element("button.line", { onclick: () => actions.pick(cluster.id) }, swatch(cluster), clusterName(cluster));
    const row = picked === null
      ? element("li", {}, textBlock(text, terms), element("p.line.about", {}, link, textFigures(text)))
      : element("li.alone", {}, textBlock(text, terms), textFigures(text));
    return watch(row, () => actions.emphasise({ marked: text }), () => actions.emphasise({ marked: null }));
  };
  return paged("ol.rows", found, render, page, actions);
}

function iterationTable() {
  if (!iterations.length) return [note("No iterations were recorded.")];
  const shown = iterations.findLast((entry) => entry.accepted);
  const mostMoved = Math.max(1, ...iterations.map((entry) => entry.moved));
  const cell = (value, format) => element("td", {}, value === null || value === undefined ? "–" : format(value));
  const row = (entry) => {
    const outcome = entry === shown ? "shown" : entry.accepted ? "accepted" : "rejected";
    return element(
      `tr.${outcome}`,
      {},
      element("td", {}, `${entry.iteration} · ${outcome}`),
      cell(entry.score, (score) => score.toFixed(3)),
      entry.iteration ? element("td", {}, whole(entry.moved), bar(entry.moved / mostMoved)) : cell(null),
      cell(entry.kept, whole),
      cell(entry.classes, whole),
      cell(entry.seconds, (seconds) => `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`),
    );
  };
  const headings = ["Iteration", "Score", "Moved", "Trained on", "Classes", "Time"];
  const head = element("tr", {}, ...headings.map((heading) => element("th", { scope: "col" }, heading)));
  const table = element("table", {}, element("thead", {}, head), element("tbody", {}, ...iterations.map(row)));
  if (iterations.length === 1) return [table, note("The texts were clustered once, with no further iterations.")];
  return [
    table,
    note(
      "Iteration 0 is the first clustering. Each later one trains a classifier on the surest texts, " +
        "with alike clusters merged into one class, and clusters again. The score needs no true labels; " +
        "higher is better. Moved counts the texts that changed cluster since the last accepted iteration.",
    ),
  ];
}
