// Charts as SVG. They carry their own colours and fonts, so that a saved one looks the same anywhere.
// Each is drawn for a `look`, a width and, on a slide, the `room` for its height; and gives its `parts` and its `height`.

const CHART_FONT = "Arial, Helvetica, sans-serif";
const [SLIDE_WIDTH, SLIDE_HEIGHT] = [960, 540];
/** A slide has room for so many lines, one under another. More stand in two panels. */
const PANEL_LINES = 23;
const PANEL_GAP = 28;
/** The width of a table's figures that leaves room for a second panel. */
const NARROW_TABLE = 230;
const ruler = element("canvas").getContext("2d");

/** The colours that hold at a node: the page's own, or with #paper those for a slide. */
function lookOf(node) {
  const style = getComputedStyle(node);
  const read = (name) => style.getPropertyValue(`--${name}`).trim();
  const names = ["card", "ink", "muted", "line", "faded", "high", "low"];
  return { ...Object.fromEntries(names.map((name) => [name, read(name)])), colours: Array.from({ length: COLOURS }, (_, colour) => read(`c${colour}`)) };
}

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, typeof value === "number" ? Number(value.toFixed(2)) : value);
  // XML cannot hold control characters, or half a surrogate pair.
  node.append(...children.map((child) => (typeof child === "string" ? child.replace(/[\0-\x1f\ufffe\uffff\p{Cs}]/gu, " ") : child)));
  return node;
}

function textWidth(words, size = 13) {
  ruler.font = `${size}px ${CHART_FONT}`;
  return ruler.measureText(words).width;
}

function clipped(words, room, size = 13) {
  if (textWidth(words, size) <= room) return words;
  const kept = [...words].slice(0, 200);
  while (kept.length && textWidth(`${kept.join("")}…`, size) > room) kept.pop();
  return `${kept.join("")}…`;
}

const svgText = (x, y, words, fill, more = {}) => svg("text", { x, y, fill, ...more }, words);
const AT_END = { "text-anchor": "end" };
const CENTRED = { "text-anchor": "middle" };
const labelRoom = (labels, most, size) => Math.min(most, Math.max(0, ...labels.map((label) => textWidth(label, size))) + 1);

function picture(width, { parts, height }) {
  return svg("svg", { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": CHART_FONT, "font-size": 13 }, ...parts);
}

/** A chart that can stand alone: 16:9, on white, under its title, and over the notes on what it counts. */
function slide(title, notes, draw) {
  const [look, margin, top] = [lookOf(byId("paper")), 28, 60];
  const [width, notesTop] = [SLIDE_WIDTH - 2 * margin, SLIDE_HEIGHT - 4 - 15 * notes.length];
  const room = notesTop - 20 - top;
  const chart = draw(look, width, room);
  const parts = [
    svg("rect", { width: SLIDE_WIDTH, height: SLIDE_HEIGHT, fill: look.card }),
    svgText(margin, 42, clipped(title, 0.9 * width, 20), look.ink, { "font-size": 20, "font-weight": "bold" }),
    svg("g", { transform: `translate(${margin} ${top + Math.max(0, room - chart.height) / 3}) scale(${Math.min(1, room / chart.height).toFixed(3)})` }, ...chart.parts),
    ...notes.map((words, line) => svgText(margin, notesTop + 15 * line, clipped(words, width, 11), look.muted, { "font-size": 11 })),
  ];
  return picture(SLIDE_WIDTH, { parts, height: SLIDE_HEIGHT });
}

/** Lines in one panel or two, each under `nHeads` lines of its own: a panel's `width`, a line's `step` and the font's `size`. */
function panelled(lines, width, room, nHeads = 0) {
  const split = lines.length > PANEL_LINES ? Math.ceil(lines.length / 2) : lines.length;
  const panels = [lines.slice(0, split), lines.slice(split)].filter(({ length }) => length);
  const step = Math.max(14, Math.min(72, room / (split + nHeads)));
  const [own, size] = [panels.length > 1 ? (width - PANEL_GAP) / 2 : width, panels.length > 1 ? 11 : Math.max(11, Math.min(16, Math.floor(0.66 * step)))];
  const chart = (draw) => ({
    parts: panels.map((panel, index) => svg("g", { transform: `translate(${index * (own + PANEL_GAP)} 0)`, "font-size": size }, ...draw(panel))),
    height: (split + nHeads) * step,
  });
  return { width: own, step, size, chart };
}

/** A bar for each {label, share, figures, colour}. A corrected one also has its `low` and `high`, and what ceil `counted`. */
const barChart = (bars) => (look, fullWidth, room) => {
  const { width, step, size, chart } = panelled(bars, fullWidth, room);
  const left = labelRoom(bars.map(({ label }) => label), 0.54 * width, size);
  const reach = width - left - 20 - labelRoom(bars.map(({ figures }) => figures), 0.3 * width, size);
  const most = Math.max(1e-9, ...bars.flatMap(({ share, high, counted }) => [share || 0, high || 0, counted || 0]));
  const x = (share) => left + 10 + (reach * (share || 0)) / most;
  return chart((panel) => panel.flatMap(({ label, share, low, high, counted, figures, colour }, row) => {
    const [middle, baseline] = [(row + 0.5) * step, (row + 0.5) * step + 0.35 * size];
    const tip = Math.min(5, 0.2 * step);
    const marks = high === undefined ? [] : [
      svg("path", { d: `M${x(low)} ${middle - tip}v${2 * tip}m0 ${-tip}H${x(high)}m0 ${-tip}v${2 * tip}`, class: "interval", fill: "none", stroke: look.ink, "stroke-width": 1.3 }),
      svg("circle", { cx: x(counted), cy: middle, r: 0.75 * tip, fill: look.card, stroke: look.ink }),
    ];
    return [
      svgText(left, baseline, clipped(label, left, size), look.ink, AT_END),
      svg("rect", { x: x(0), y: middle - 0.34 * step, width: x(share) - x(0), height: 0.68 * step, rx: 2, fill: look.colours[colour] ?? look.faded, opacity: marks.length ? 0.7 : 1 }),
      ...marks,
      svgText(x(Math.max(share || 0, high || 0, counted || 0)) + 9, baseline, figures, look.ink),
    ];
  }));
};

/** How many lines of a table a slide holds, with figures that are this wide together. */
const tableLines = (width) => (width <= NARROW_TABLE ? 2 : 1) * PANEL_LINES;

/** A table under `headings`, with a line for each {label, cells: [{figures, verdict}]}. */
const tableChart = (headings, lines) => (look, fullWidth, room) => {
  const { width, step, size: roomy, chart } = panelled(lines, fullWidth, room, 1);
  const widest = labelRoom(lines.flatMap(({ cells }) => cells.map(({ figures }) => figures)), Infinity, roomy) + 6;
  const size = Math.min(14, roomy, Math.floor((roomy * 0.66 * width) / headings.length / widest));
  const left = labelRoom(lines.map(({ label }) => label), Math.min(0.5 * width, width - 10 - (headings.length * widest * size) / roomy), size);
  const across = Math.min(170, (width - left - 10) / headings.length);
  const [middle, baseline] = [(column) => left + 10 + (column + 0.5) * across, (row) => (row + 0.5) * step + 0.35 * size];
  const head = () => headings.map((heading, column) => svgText(middle(column), baseline(0), clipped(heading, across - 6, size), look.muted, CENTRED));
  const line = ({ label, cells }, index) => {
    const y = (index + 1) * step;
    const cell = ({ figures, verdict }, column) => [
      ...(verdict ? [svg("rect", { x: middle(column) - across / 2 + 1, y: y + 1, width: across - 2, height: step - 2, fill: look[sideOf(verdict)], opacity: 0.16 })] : []),
      svgText(middle(column), baseline(index + 1), figures, verdict ? look[sideOf(verdict)] : look.ink, CENTRED),
    ];
    return [svg("path", { d: `M0 ${y}H${middle(headings.length - 0.5)}`, stroke: look.line }), svgText(0, baseline(index + 1), clipped(label, left, size), look.ink), ...cells.flatMap(cell)];
  };
  return chart((panel) => [svg("g", { "font-size": size }, ...head(), ...panel.flatMap(line))]);
};

/** A path through the values, with gaps where there are none. Round caps show a lone value as a dot. */
function linePath(values, x, y) {
  const point = (value, at) => `${x(at).toFixed(1)} ${y(value).toFixed(1)}`;
  return values.map((value, at) => (Number.isFinite(value) ? (Number.isFinite(values[at - 1]) ? `L${point(value, at)}` : `M${point(value, at)}h0`) : "")).join("");
}

/** A line for each {label, values, colour}, over `labels`. An incomplete last period is dashed. */
const lineChart = (lines, labels, { asShares, partial }) => (look, width, room) => {
  const [parts, left] = [[], 46];
  let [keyX, top] = [0, 14];
  for (const { label, colour } of lines) {
    const words = clipped(label, width - 24);
    if (keyX && keyX + 22 + textWidth(words) > width) [keyX, top] = [0, top + 21];
    parts.push(svg("rect", { x: keyX, y: top - 6, width: 16, height: 4, rx: 2, fill: look.colours[colour] }), svgText(keyX + 22, top, words, look.ink));
    keyX += 44 + textWidth(words);
  }
  top += 22;
  const tall = room ? Math.max(190, room - top - 28) : width < 500 ? 190 : 280;
  const most = lines.flatMap(({ values }) => values).filter(Number.isFinite).reduce((a, b) => Math.max(a, b), asShares ? 0.004 : 4);
  const power = 10 ** Math.floor(Math.log10(most / 5));
  const step = Math.max(asShares ? 0 : 1, power * [1, 2, 5, 10].find((factor) => 5 * factor * power >= most));
  const ticks = Math.ceil(most / step - 1e-9);
  const x = (at) => left + 14 + (width - left - 44) * (labels.length > 1 ? at / (labels.length - 1) : 0.5);
  const y = (value) => top + tall * (1 - value / (ticks * step));
  for (let tick = 0; tick <= ticks; tick++) {
    const value = tick * step;
    const words = asShares ? `${Number((100 * value).toFixed(2))}%` : whole(value);
    parts.push(svg("path", { d: `M${left} ${y(value)}H${width}`, stroke: look.line }), svgText(left - 6, y(value) + 4, words, look.muted, { ...AT_END, "font-size": 12 }));
  }
  const every = Math.ceil((labels.length * (labelRoom(labels.slice(0, 12), 120) + 22)) / (width - left));
  labels.forEach((label, at) => (labels.length - 1 - at) % every || parts.push(svgText(Math.min(x(at), width - textWidth(label) / 2), top + tall + 20, label, look.muted, { ...CENTRED, "font-size": 12 })));
  for (const { label, values, colour } of lines) {
    const pen = { fill: "none", stroke: look.colours[colour], "stroke-width": 2.5, "stroke-linejoin": "round", "stroke-linecap": "round" };
    parts.push(svg("path", { ...pen, d: linePath(partial ? values.slice(0, -1) : values, x, y) }));
    if (partial) parts.push(svg("path", { ...pen, "stroke-dasharray": "2 6", d: linePath(values.map((value, at) => (at < values.length - 2 ? NaN : value)), x, y) }));
    values.forEach((value, at) => {
      if (!Number.isFinite(value) || labels.length > 60) return;
      const tip = svg("title", {}, `${label}, ${labels[at]}: ${asShares ? percent(value) : whole(value)}`);
      parts.push(svg("circle", { cx: x(at), cy: y(value), r: width < 500 ? 2 : 3.5, fill: pen.stroke }, tip));
    });
  }
  return { parts, height: top + tall + 28 };
};

/** From 0 to its own highest value. */
function sparkline(values, stroke) {
  const most = values.filter(Number.isFinite).reduce((a, b) => Math.max(a, b), 1e-9);
  const d = linePath(values, (at) => 2 + (116 * at) / Math.max(1, values.length - 1), (value) => 24 - (22 * value) / most);
  return svg("svg", { viewBox: "0 0 120 26", class: "spark", "aria-hidden": "true" }, svg("path", { d, fill: "none", stroke, "stroke-width": 1.6, "stroke-linejoin": "round", "stroke-linecap": "round" }));
}
