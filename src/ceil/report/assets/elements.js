// What the report and the review both build their pages from.

const byId = (id) => document.getElementById(id);
/** Whether a key belongs to an input method. Safari marks the last such key by its code alone. */
const composing = (event) => event.isComposing || event.keyCode === 229;
const whole = new Intl.NumberFormat("en").format;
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

/** Accents, the vowel marks of Hebrew and Arabic, the tatweel, and what has no shape at all. */
const UNSPOKEN = /[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670\p{Default_Ignorable_Code_Point}]/gu;
const isPlain = (text) => !/[^\0-_a-~]/.test(text);

/** One spelling for what reads the same, so that "cafe" finds "Café" and "can't" finds "can’t". */
function fold(text) {
  if (isPlain(text)) return text.toLowerCase();
  const straight = text.replace(/[‘’‚‛ʼ´`′]/g, "'").replace(/[“”„‟«»「」『』″]/g, '"').replace(/[‐-―−]/g, "-");
  const bare = straight.normalize("NFKD").replace(UNSPOKEN, "").normalize("NFC");
  return bare.toLowerCase().replaceAll("ς", "σ").replaceAll("ı", "i").replaceAll("ß", "ss");
}

/** Where the terms are in a text, as sorted [start, end]. A term is a folded string or a global RegExp. */
function termSpans(text, terms) {
  if (!terms.length) return [];
  let [folded, starts, ends] = [text.toLowerCase(), null, null];
  if (!isPlain(text)) {
    // Folding changes lengths, so note which character each folded position came from.
    [folded, starts, ends] = ["", [], []];
    const known = new Map();
    for (const { 0: character, index } of text.matchAll(/[^][\p{M}\uff9e\uff9f]*/gu)) {
      if (!known.has(character)) known.set(character, fold(character));
      folded += known.get(character);
      while (starts.length < folded.length) {
        starts.push(index);
        ends.push(index + character.length);
      }
    }
  }
  const spans = [];
  for (const term of terms) {
    for (const { 0: found, index } of folded.matchAll(term instanceof RegExp ? term : new RegExp(literally(term), "gu"))) {
      if (found) spans.push(starts ? [starts[index], ends[index + found.length - 1]] : [index, index + found.length]);
    }
  }
  return spans.sort((a, b) => a[0] - b[0]);
}

const literally = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** A text as nodes, with the search terms marked. */
function highlight(text, terms) {
  const nodes = [];
  let done = 0;
  for (const [start, end] of termSpans(text, terms)) {
    if (end <= done) continue;
    nodes.push(text.slice(done, Math.max(start, done)), element("mark", {}, text.slice(Math.max(start, done), end)));
    done = end;
  }
  return [...nodes, text.slice(done)];
}
