// Getting labels to the file. One counts as saved only once the server has answered for it.

const COUNTING_POLL_MILLISECONDS = 200;

const audit = {
  edition: null,
  have: 0,
  /** The title, the codes and what else holds for a whole edition. */
  about: null,
  /** By row number, in the order of drawing. A `label` is null until given, and "" if skipped. */
  rows: new Map(),
  /** Given here and not yet saved. */
  waiting: [],
  shares: null,
  counting: false,
  /** Why nothing can be saved now, or null. */
  fault: null,
  /** "open", "finishing" or "finished". */
  stage: "open",
};
let exchanging = Promise.resolve();
let nextPoll;

function submit({ row, text }, label) {
  audit.waiting.push({ id: newId(), at: new Date().toISOString(), do: "label", row, text, label });
  audit.rows.get(row).label = label;
  sync();
}

/** One exchange at a time, so that the order is kept. */
function sync() {
  exchanging = exchanging.then(exchange).catch(reportError).then(() => {
    clearTimeout(nextPoll);
    if (audit.stage === "open") nextPoll = setTimeout(sync, audit.counting ? COUNTING_POLL_MILLISECONDS : POLL_MILLISECONDS);
  });
  return exchanging;
}

async function exchange() {
  if (audit.stage === "finished") return;
  const add = [...audit.waiting];
  let answer;
  try {
    const body = JSON.stringify({ add, edition: audit.edition, have: audit.have });
    const signal = AbortSignal.timeout(PATIENCE_MILLISECONDS);
    answer = await (await request("/audit/sync", { method: "POST", body, signal })).json();
  } catch (error) {
    Object.assign(audit, { fault: error.message, counting: false });
    return drawLink();
  }
  const { edition, have, about, shares, counting } = answer;
  if (about) Object.assign(audit, { about, rows: new Map() });
  Object.assign(audit, { edition, have, shares, counting, fault: null, waiting: audit.waiting.slice(add.length) });
  for (const own of answer.rows) audit.rows.set(own.row, own);
  for (const { row, label } of audit.waiting) if (audit.rows.has(row)) audit.rows.get(row).label = label;
  onSynced(answer);
}

/** Have the results written, which stops the server. Throws what went wrong, and the audit carries on. */
async function finishAudit() {
  try {
    await sync();
    if (audit.fault) throw new Error(audit.fault);
    const { shares } = await (await request("/audit/finish", { method: "POST" })).json();
    Object.assign(audit, { shares, stage: "finished" });
  } catch (error) {
    audit.stage = "open";
    sync();
    throw error;
  }
}
