// What is picked, searched and shown, and the wiring between the map and the panels.

const TABS = ["clusters", "texts", "uncertain", "run"];
const panel = byId("panel");
const searchBox = byId("search");

const state = { tab: "clusters", terms: [], cluster: null, page: 0 };
/** What the search and the picked cluster leave: texts, rows a cluster, and clusters by rows. */
let selection;

const map = new TextMap({
  onPick: (cluster) => pick(cluster),
  describe: (text) => tooltipContent(text, state.terms),
});

const actions = {
  emphasise: (changes) => map.emphasise(changes),
  pick(cluster) {
    pick(cluster);
    panel.focus({ preventScroll: true });
  },
  search(keyword) {
    searchBox.value = keyword;
    search();
    searchBox.focus();
  },
  turn(page, button) {
    update({ page });
    (byId(button).disabled ? panel : byId(button)).focus({ preventScroll: true });
  },
};

function update(changes) {
  Object.assign(state, { page: 0 }, changes);
  if (!selection || "terms" in changes || "cluster" in changes) {
    const found = findTexts(state.terms, state.cluster);
    // The page may hold only a sample of a cluster's texts, but knows its whole size.
    const rows = rowsByCluster(found).map((held, id) => (held && !state.terms.length ? clusters[id].size : held));
    const listed = clusters.filter(({ id }) => rows[id]).sort((a, b) => rows[b.id] - rows[a.id]);
    selection = { found, rows, listed };
    map.show(found, listed);
  }
  map.emphasise({ ringed: null, marked: null });
  for (const tab of TABS) {
    Object.assign(byId(`tab-${tab}`), { ariaSelected: tab === state.tab, tabIndex: tab === state.tab ? 0 : -1 });
  }
  byId("clear").hidden = state.cluster === null;
  byId("status").textContent = statusLine();
  panel.setAttribute("aria-labelledby", `tab-${state.tab}`);
  panel.replaceChildren(...panelContent());
  panel.scrollTop = 0;
}

function statusLine() {
  const { found, rows, listed } = selection;
  if (state.tab === "run") return "What each iteration changed";
  const total = rows.reduce((sum, count) => sum + count, 0);
  const amount = state.terms.length ? plural(total, "matching text") + (sampled ? " of the sample" : "") : plural(total, "text");
  if (state.tab === "clusters") return `${amount} in ${plural(listed.length, "cluster")}`;
  const distinct = found.length < total ? ` (${whole(found.length)} ${sampled ? "shown" : "distinct"})` : "";
  return `${amount}${distinct}, ${state.tab === "texts" ? "most" : "least"} certain first`;
}

function panelContent() {
  const { found, rows, listed } = selection;
  if (state.tab === "run") return iterationTable();
  const content = [];
  if (state.cluster !== null) {
    const withExamples = state.tab === "texts" && state.page === 0 && !state.terms.length;
    content.push(clusterDetail(clusters[state.cluster], withExamples, actions));
  }
  if (!found.length) return [...content, note(state.cluster === null ? "No text matches." : "No text in this cluster matches.")];
  if (state.tab === "clusters") return clusterList(listed, rows, state, actions);
  return [...content, ...textList(state.tab === "texts" ? found : found.slice().reverse(), state, actions)];
}

function pick(cluster) {
  if (cluster === state.cluster) return;
  if (cluster !== null) map.reveal(clusters[cluster]);
  const usual = cluster === null && !state.terms.length ? "clusters" : "texts";
  update({ cluster, tab: state.tab === "uncertain" ? state.tab : usual });
}

/** Back to the list of clusters, at the one that was picked. */
function leaveCluster() {
  const left = state.cluster;
  update({ cluster: null, tab: "clusters" });
  const page = Math.floor(selection.listed.indexOf(clusters[left]) / PAGE_SIZE);
  if (page > 0) update({ page });
  const target = byId(`cluster-${left}`) ?? panel;
  target.focus({ preventScroll: true });
  if (target !== panel) panel.scrollTop = target.offsetTop - panel.offsetTop - panel.clientHeight / 3;
}

function search() {
  const terms = searchTerms(searchBox.value);
  let { tab } = state;
  if (tab !== "uncertain" && !(terms.length && state.terms.length && tab === "clusters")) {
    tab = terms.length || state.cluster !== null ? "texts" : "clusters";
  }
  update({ terms, tab });
}

function openTab(tab) {
  update(tab === "clusters" ? { tab, cluster: null } : { tab });
  byId(`tab-${tab}`).focus();
}

TABS.forEach((tab, position) => {
  byId(`tab-${tab}`).onclick = () => openTab(tab);
  byId(`tab-${tab}`).onkeydown = (event) => {
    const to = { ArrowLeft: position - 1, ArrowRight: position + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    openTab(TABS.at(to % TABS.length));
  };
});
byId("clear").onclick = leaveCluster;
searchBox.oninput = search;

panel.onkeydown = (event) => {
  const buttons = [...panel.querySelectorAll(".cluster")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const next = step && buttons[buttons.indexOf(document.activeElement) + step];
  if (!next) return;
  event.preventDefault();
  next.focus();
};

document.onkeydown = (event) => {
  if (composing(event)) return;
  if (event.key === "/" && event.target !== searchBox) {
    event.preventDefault();
    searchBox.focus();
    searchBox.select();
  } else if (event.key === "Escape" && searchBox.value) {
    searchBox.value = "";
    search();
  } else if (event.key === "Escape" && state.cluster !== null) {
    leaveCluster();
  }
};

byId("summary").textContent = `${plural(totalRows, "text")} in ${plural(clusters.length, "cluster")}`;
if (totalOutliers) byId("summary").append(`, with ${plural(totalOutliers, "outlier")} left out of the shares`);
byId("facts").append(...facts.map(([label, value]) => element("div", {}, element("dt", {}, label), element("dd", {}, value))));
search(); // The first drawing.
