// A query as patterns, and the texts that hold them all.

const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ー\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}\\p{sc=Hangul}";
/** A character of a word that has edges. Korean has spaces, but joins its particles to the word. */
const LETTER = `(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])`;
/** What may part the words of a phrase. */
const BETWEEN = '[\\s\\-"]+';
const [OPENS_WORD, CLOSES_WORD] = [`^${LETTER}`, `${LETTER}$`].map((source) => new RegExp(source, "u"));
/** Not of short words: "is" is no plural of "I". */
const pluralOf = (word) => (!/[a-z]{3}$/.test(word) ? "" : /(?:[sxz]|[cs]h)$/.test(word) ? "(?:es)?" : "s?");

/**
 * Each word or quoted phrase of a query, as its `words` and its `pattern`. It matches whole words and
 * their plurals in -s, except at an end that has a star.
 */
function parseQuery(query) {
  const parts = fold(query).matchAll(/"([^"]*)"?|'([^']+)'(?!\S)|([^\s"]+)/g);
  return Array.from(parts, (part) => (part[1] ?? part[2] ?? part[3]).trim()).filter(Boolean).map((term) => {
    const [, before, core, after] = /^(\**)(.*?)(\**)$/s.exec(term);
    const typed = core.trim() || term;
    const words = typed.split(/\s+|(?<=[\p{L}\p{M}])-(?=\p{L})/u);
    const opening = !before && OPENS_WORD.test(typed) ? `(?<!${LETTER})` : "";
    // "can" is not in "can't".
    const closing = !after && CLOSES_WORD.test(typed) ? `(?!${LETTER}|'t\\b)` : "";
    return { words, pattern: new RegExp(opening + words.map(literally).join(BETWEEN) + (closing && pluralOf(typed)) + closing, "gu") };
  });
}

let foldedTexts;
const searchable = () => (foldedTexts ??= rows.texts.map(fold));

/** For each distinct text, whether it holds every term. */
function matchingTexts(terms) {
  // Looking for the bare words first spares most texts the slower pattern.
  const holds = (text) => terms.every(({ words, pattern }) => words.every((word) => text.includes(word)) && text.search(pattern) >= 0);
  return searchable().map(holds);
}
