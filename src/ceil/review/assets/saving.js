// Getting decisions to the file. One counts as saved only once the server has read it back to us.

const LEARNING_POLL_MILLISECONDS = 150;
// Keeps apart reviews that were given the same port.
const storagePrefix = `ceil-review:${token.slice(0, 6)}:`;

const link = {
  edition: null,
  saved: [],
  /** Made here and not yet saved. The browser keeps a copy, which outlives this tab. */
  waiting: [],
  /** Why nothing can be saved now, or null. */
  fault: null,
  /** Whether another command has changed the results that the server shows. */
  outdated: false,
  /** Whether the server is `fitting` or `writing`, its `fault`, and the folder of `results`. */
  learning: {},
};
let exchanging = Promise.resolve();
let nextPoll;

const allDecisions = () => [...link.saved, ...link.waiting];

/** Storage may be full or turned off. A decision then waits in this tab alone. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

/** Take on what any tab has left waiting, even a closed one, and drop what has been saved. */
function updateWaiting() {
  const kept = withStorage((storage) =>
    Object.keys(storage).filter((key) => key.startsWith(storagePrefix)).map((key) => JSON.parse(storage[key])),
  );
  const waiting = new Map([...(kept ?? []), ...link.waiting].map((decision) => [decision.id, decision]));
  for (const { id } of link.saved) {
    if (waiting.delete(id)) withStorage((storage) => storage.removeItem(storagePrefix + id));
  }
  link.waiting = [...waiting.values()].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}

function submit(content) {
  // The later decision wins, and this one is later than all that the page shows, whatever the clock says.
  const moment = allDecisions().reduce((latest, { at }) => Math.max(latest, Date.parse(at) + 1 || 0), Date.now());
  const id = newId();
  const decision = { id, at: new Date(moment).toISOString(), ...content };
  link.waiting.push(decision);
  withStorage((storage) => storage.setItem(storagePrefix + id, JSON.stringify(decision)));
  sync();
}

/** Send what waits and fetch what other tabs saved. One at a time, so that the order is kept. */
function sync(more = {}) {
  exchanging = exchanging.then(() => exchange(more)).then(onSynced).catch(reportError).then(keepInSync);
  return exchanging;
}

/** Whether the run or the decisions now differ from what the page shows, and how many texts were overruled. */
async function exchange(more) {
  const order = () => allDecisions().map(({ id }) => id).join();
  const shown = order();
  updateWaiting();
  const recovered = order() !== shown;
  try {
    const body = JSON.stringify({ add: link.waiting, edition: link.edition, have: link.saved.length, ...more });
    const signal = AbortSignal.timeout(PATIENCE_MILLISECONDS);
    const answer = await (await request("/sync", { method: "POST", body, signal })).json();
    const newRun = answer.run !== run?.run;
    const data = newRun ? await (await request("/data")).json() : null;
    const before = order();
    const newEdition = answer.edition !== link.edition;
    const sent = new Map(link.waiting.map(({ id, texts }) => [id, texts?.length]));
    const overruled = answer.decisions.reduce((sum, { id, texts }) => sum + (sent.get(id) - texts?.length || 0), 0);
    const saved = [...link.saved.slice(0, answer.start), ...answer.decisions];
    Object.assign(link, { edition: answer.edition, saved, fault: null, outdated: answer.outdated, learning: answer.learning });
    updateWaiting();
    return { data, overruled, changed: recovered || newEdition || overruled > 0 || order() !== before };
  } catch (error) {
    Object.assign(link, { fault: error.message, learning: {} });
    return { changed: recovered && run !== undefined };
  }
}

function keepInSync() {
  const { fitting, writing } = link.learning;
  clearTimeout(nextPoll);
  nextPoll = setTimeout(sync, fitting || writing ? LEARNING_POLL_MILLISECONDS : POLL_MILLISECONDS);
}
