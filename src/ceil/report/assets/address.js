// The address holds the whole view, as in "#view=texts&cluster=3&q=refund&by.channel=app".

/** A page that is embedded in a notebook has no address or history of its own. */
const hasAddress = location.protocol !== "about:";
const readAddress = (hash) => Object.fromEntries(new URLSearchParams(hash.slice(1)));

let state = readAddress(location.hash);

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
  state = readAddress(address);
  render();
}

const go = (changes, replace) => visit(addressWith(changes), replace);
const link = (selector, changes, ...children) => element(selector, { href: addressWith(changes) }, ...children);

/** The node that the address names, if the tree has it. */
function addressedNode(tree) {
  const kind = LEVELS.findLast((level) => level in state);
  if (!kind) return tree.root;
  const number = Number(state[kind]);
  if (kind === "theme") return data.themes && tree.themes.length === 1 ? tree.root : tree.themes.find((theme) => theme.number === number);
  return (kind === "cluster" ? tree.clusterOf : tree.leafOf).get(number);
}
