// What each iteration of the paper's loop changed.

function iterationsView() {
  const iterations = data.history;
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
  const table = element("table.iterations", {}, element("thead", {}, head), element("tbody", {}, ...iterations.map(row)));
  return [
    table,
    note(
      "Iteration 0 is the first clustering. Each later one trains a classifier on the surest texts, " +
        "with alike clusters merged into one class, and clusters again. The score needs no true labels; " +
        "higher is better. Moved counts the texts that changed cluster since the last accepted iteration. " +
        "Texts that an update added play no part here.",
    ),
  ];
}
