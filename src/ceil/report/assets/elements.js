// What the report and the review both build their pages from.

const byId = (id) => document.getElementById(id);
/** Whether a key belongs to an input method. Safari marks the last such key by its code alone. */
const composing = (event) => event.isComposing || event.keyCode === 229;
const whole = (number) => number.toLocaleString("en");
const plural = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;

/** `element("p.note", {title: "…"}, "text", child)`; children that are null or false are left out. */
function element(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  node.append(...children.filter((child) => child !== null && child !== false));
  return node;
}

function coloured(node, cluster) {
  node.style.setProperty("--colour", `var(--c${cluster.colour})`);
  return node;
}

function bar(share) {
  const filled = element("span");
  filled.style.width = `${100 * share}%`;
  return element("span.bar", {}, filled);
}

const swatch = (cluster) => coloured(element("span.swatch"), cluster);
const note = (words) => element("p.note", {}, words);

/** Without case or accents, so that "cafe" finds "Café". */
function fold(text) {
  const bare = text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").normalize("NFC");
  return bare.toLowerCase().replaceAll("ς", "σ").replaceAll("ı", "i");
}

/** A text as nodes, with the search terms marked. */
function highlight(text, terms) {
  if (!terms.length) return [text];
  // Folding changes lengths, so note which character each folded position came from.
  const characters = text.match(/\P{M}\p{M}*|\p{M}+/gu) ?? [];
  const pieces = characters.map(fold);
  const origin = pieces.flatMap((piece, index) => Array(piece.length).fill(index));
  const folded = pieces.join("");
  const marked = new Uint8Array(characters.length);
  for (const term of terms) {
    for (let at = folded.indexOf(term); at >= 0; at = folded.indexOf(term, at + term.length)) {
      marked.fill(1, origin[at], origin[at + term.length - 1] + 1);
    }
  }
  const nodes = [];
  for (let start = 0, end = 1; start < characters.length; end++) {
    if (marked[end] === marked[start]) continue;
    const run = characters.slice(start, end).join("");
    nodes.push(marked[start] ? element("mark", {}, run) : run);
    start = end;
  }
  return nodes;
}
