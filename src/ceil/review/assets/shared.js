// What the review and the audit share.

const POLL_MILLISECONDS = 2000;
const PATIENCE_MILLISECONDS = 20000;
const token = location.hash.slice(1);

const newId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
const key = (name) => element("kbd", {}, name);
const single = (words) => element("bdi.name.single", { title: words }, words);

async function request(path, options = {}) {
  const response = await fetch(path, { ...options, headers: { Authorization: `Bearer ${token}` } }).catch(() => {
    throw new Error(`The server does not answer. Run \`${document.body.dataset.command}\` on the same folder again, and this page carries on.`);
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

function tidyName(typed) {
  return typed.toWellFormed().replace(/[\s\p{Cc}]+/gu, " ").trim().normalize("NFC");
}
