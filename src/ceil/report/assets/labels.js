// Where the map's names go. Each first gets a short form that keeps to its own circle, so that no
// name crowds out its neighbour's; then those with room to spare are written in full.

const MOST_LABELS = 150;
const MOST_TRIED = 400;
const MOST_LINES = 3;
/** In pixels: the widest line of a name, and the least that a small circle's name gets. */
const [WIDEST_LINE, NARROWEST_LINE] = [150, 56];
/** Places for a name, in radii from its circle's middle: inside it, or on its rim. */
const INSIDE = [[0, 0], [0, 0.35], [0, -0.35], [0.35, 0], [-0.35, 0], [0, 0.7], [0, -0.7], [0.5, 0.5], [-0.5, 0.5], [0.5, -0.5], [-0.5, -0.5]];
const ON_RIM = [[0, -0.95], [0, 0.95]];
/** A word with the space before it; or one character of a script that has no spaces. */
const WRAPPED_WORD = new RegExp(`\\s*(?:[${UNSPACED}]\\p{M}*|[^\\s${UNSPACED}]+)`, "gu");

/** By font and words. Names are placed anew at every step of a drag, and measuring is most of that. */
const measured = new Map();

function widthIn(pen, font, words) {
  const key = `${font}|${words}`;
  if (!measured.has(key)) measured.set(key, Object.assign(pen, { font }).measureText(words).width);
  return measured.get(key);
}

/** For each of `wanted` {node, font, size, places} that finds room, the first before the later: itself with its `lines` and box. */
function placeLabels(pen, view, wanted) {
  const placed = [];
  const fitted = (label, room, mostLines) => {
    const widthOf = (words) => widthIn(pen, label.font, words);
    const lines = wrap(label.node.name, (words) => widthOf(words) <= room, mostLines);
    const [width, height] = [Math.max(...lines.map(widthOf)), lines.length * (label.size + 1.5)];
    const [[middleX, middleY], radius] = [toScreen(view, label.node.x, label.node.y), label.node.radius * view.scale];
    const boxes = label.places.map(([right, down]) => ({
      x: Math.max(width / 2 + 4, Math.min(view.width - width / 2 - 4, middleX + right * radius)),
      y: Math.max(height / 2 + 4, middleY + down * radius),
    }));
    const clashes = ({ x, y }, other) => other !== label && Math.abs(other.x - x) < (other.width + width) / 2 + 5 && Math.abs(other.y - y) < (other.height + height) / 2 + 4;
    const box = boxes.find((each) => !placed.some((other) => clashes(each, other)));
    return box && { ...box, lines, width, height };
  };
  const isInView = ({ node }) => toScreen(view, node.x, node.y).every((at, axis) => at >= 0 && at <= [view.width, view.height][axis]);
  const ownRoom = ({ node }) => Math.max(NARROWEST_LINE, Math.min(WIDEST_LINE, 2 * node.radius * view.scale - 4));
  for (const label of wanted.filter(isInView).slice(0, MOST_TRIED)) {
    const found = placed.length < MOST_LABELS && (fitted(label, ownRoom(label), MOST_LINES) ?? fitted(label, ownRoom(label), 2));
    if (found) placed.push(Object.assign(label, found));
  }
  for (const label of placed) {
    for (let room = ownRoom(label); label.lines.some((line) => line.endsWith("…")) && room < WIDEST_LINE + 20; room += 20) {
      Object.assign(label, fitted(label, Math.min(room, WIDEST_LINE), MOST_LINES + 1));
    }
  }
  return placed;
}

/** A name as lines that each `fit`. What is left out leaves an ellipsis. */
function wrap(name, fit, mostLines) {
  const lines = [];
  for (const word of name.slice(0, 200).match(WRAPPED_WORD) ?? [""]) {
    if (lines.length && fit(lines.at(-1) + word)) lines[lines.length - 1] += word;
    else if (lines.push(word.trim()) > mostLines) break;
  }
  return lines.slice(0, mostLines).map((line, row) => {
    if (fit(line) && (row < mostLines - 1 || lines.length === mostLines)) return line;
    const kept = [...line];
    while (kept.length > 1 && !fit(`${kept.join("")}…`)) kept.pop();
    return `${kept.join("").trim()}…`;
  });
}
