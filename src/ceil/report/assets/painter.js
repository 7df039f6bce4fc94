// Drawing the map. A view is {x, y, scale, width, height}: its centre, pixels a unit, and its size.

const LINE_HEIGHT = 14;
const LINE_LENGTH = 18;
const MANY_TEXTS = 30000;
const MOST_LABELS = 150;
const MOST_ISLANDS = 500;
/** The edge of an island, in radii. */
const SHORE = 1.1;

const toScreen = (view, x, y) => [
  (x - view.x) * view.scale + view.width / 2,
  (y - view.y) * view.scale + view.height / 2,
];

class Painter {
  constructor(dots, overlay) {
    this.dots = dots.getContext("2d", { alpha: false });
    this.overlay = overlay.getContext("2d");
    this.colourOf = Uint8Array.from(labels, (label) => clusters[label].colour);
    this.captions = new Map();
    // The distance between neighbouring dots, were they spread evenly over the islands.
    const area = clusters.reduce((sum, { radius }) => sum + Math.PI * radius ** 2, 0);
    this.spacing = Math.sqrt(area / texts.length);
    this.readTheme();
  }

  readTheme() {
    const style = getComputedStyle(document.body);
    const read = (name) => style.getPropertyValue(`--${name}`).trim();
    const palette = clusters.reduce((most, { colour }) => Math.max(most, colour + 1), 0);
    this.theme = {
      card: read("card"),
      ink: read("ink"),
      faded: read("faded"),
      colours: Array.from({ length: palette }, (_, colour) => read(`c${colour}`)),
      font: `600 12px ${style.fontFamily}`,
    };
  }

  resize(width, height) {
    // Dots among so many are specks anyway, and a quarter of the pixels is drawn much sooner.
    this.ratio = Math.min(devicePixelRatio, texts.length > MANY_TEXTS ? 1 : 2);
    for (const [{ canvas }, ratio] of [[this.dots, this.ratio], [this.overlay, devicePixelRatio]]) {
      canvas.width = Math.max(1, Math.round(width * ratio));
      canvas.height = Math.max(1, Math.round(height * ratio));
    }
    this.image = this.dots.createImageData(this.dots.canvas.width, this.dots.canvas.height);
  }

  dotRadius(view) {
    return Math.max(0.6, Math.min(5, 0.3 * this.spacing * view.scale));
  }

  /** Every text as a dot: in colour if `lit`, else grey. */
  paintDots(view, lit, litCount, named) {
    const pixels = new Uint32Array(this.image.data.buffer).fill(packColour(this.theme.card));
    const radius = this.dotRadius(view);
    if (litCount < texts.length) {
      const grey = packColour(this.theme.faded);
      this.stamp(pixels, view, radius, lit, 0, this.theme.colours.map(() => grey));
    }
    // A few matches among many texts would be too small to find.
    const least = litCount < 300 ? 3 : litCount < 3000 && litCount < texts.length ? 1.5 : 0;
    this.stamp(pixels, view, Math.max(radius, least), lit, 1, this.theme.colours.map(packColour));
    this.dots.putImageData(this.image, 0, 0);
    this.tintIslands(view, named.slice(0, MOST_ISLANDS));
  }

  tintIslands(view, islands) {
    const pen = this.dots;
    pen.setTransform(this.ratio, 0, 0, this.ratio, 0, 0);
    for (const { x, y, radius, colour } of islands) {
      pen.fillStyle = `${this.theme.colours[colour]}16`;
      pen.beginPath();
      pen.arc(...toScreen(view, x, y), SHORE * radius * view.scale, 0, 2 * Math.PI);
      pen.fill();
    }
  }

  /** Blends dots straight into pixels: canvas paths are too slow for 100,000 of them. */
  stamp(pixels, view, radius, lit, wanted, colours) {
    const { width, height } = this.image;
    const { reach, columns, rows, alphas } = disc(radius * this.ratio);
    const offsets = rows.map((row, k) => row * width + columns[k]);
    const scale = view.scale * this.ratio;
    const [left, top] = toScreen(view, 0, 0).map((position) => position * this.ratio);
    for (let text = 0; text < xs.length; text++) {
      if (lit[text] !== wanted) continue;
      const x = Math.floor(left + xs[text] * scale);
      const y = Math.floor(top + ys[text] * scale);
      if (x < reach || y < reach || x >= width - reach || y >= height - reach) continue;
      const colour = colours[this.colourOf[text]];
      const centre = y * width + x;
      for (let k = 0; k < offsets.length; k++) {
        pixels[centre + offsets[k]] = blend(pixels[centre + offsets[k]], colour, alphas[k]);
      }
    }
  }

  /** Cluster names, the most important first and none over another, and rings for emphasis. */
  paintOverlay(view, { named, ringed, marked, crosshair }) {
    const pen = this.overlay;
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, view.width, view.height);
    if (ringed) {
      const [x, y] = toScreen(view, ringed.x, ringed.y);
      this.ring(x, y, SHORE * ringed.radius * view.scale, this.theme.colours[ringed.colour]);
    }
    Object.assign(pen, { font: this.theme.font, textAlign: "center", textBaseline: "middle", lineJoin: "round" });
    const taken = [];
    for (const cluster of ringed ? [ringed, ...named] : named) {
      if (taken.length < MOST_LABELS) this.label(view, cluster, taken);
    }
    if (marked !== null) {
      this.ring(...toScreen(view, xs[marked], ys[marked]), Math.max(6, this.dotRadius(view) + 3), this.theme.ink);
    }
    if (crosshair) this.ring(view.width / 2, view.height / 2, 10, this.theme.ink);
  }

  label(view, cluster, taken) {
    const pen = this.overlay;
    let [x, y] = toScreen(view, cluster.x, cluster.y);
    if (x < 0 || y < 0 || x > view.width || y > view.height) return;
    if (!this.captions.has(cluster)) {
      const lines = wrap(cluster.name);
      this.captions.set(cluster, { lines, width: Math.max(...lines.map((line) => pen.measureText(line).width)) });
    }
    const { lines, width } = this.captions.get(cluster);
    const height = lines.length * LINE_HEIGHT;
    x = Math.max(width / 2 + 4, Math.min(view.width - width / 2 - 4, x));
    const overlaps = (other) =>
      Math.abs(other.x - x) < (other.width + width) / 2 + 10 && Math.abs(other.y - y) < (other.height + height) / 2 + 8;
    if (taken.some(overlaps)) return;
    taken.push({ x, y, width, height });
    Object.assign(pen, { strokeStyle: `${this.theme.card}e6`, lineWidth: 4, fillStyle: this.theme.ink });
    for (const draw of [pen.strokeText, pen.fillText]) {
      lines.forEach((line, row) => draw.call(pen, line, x, y - height / 2 + (row + 0.5) * LINE_HEIGHT));
    }
  }

  ring(x, y, radius, colour) {
    const pen = this.overlay;
    Object.assign(pen, { strokeStyle: colour, lineWidth: 2 });
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.stroke();
  }
}

/** A long name as two lines, broken at the space nearest its middle. */
function wrap(name) {
  const offCentre = (at) => Math.abs(at - name.length / 2);
  const [at] = Array.from(name.matchAll(/ /g), (space) => space.index).sort((a, b) => offCentre(a) - offCentre(b));
  return name.length > LINE_LENGTH && at ? [name.slice(0, at), name.slice(at + 1)] : [name];
}

/** The pixels of a soft-edged dot, with opacities out of 256. */
function disc(radius) {
  const reach = Math.ceil(radius - 0.5);
  const [columns, rows, alphas] = [[], [], []];
  for (let row = -reach; row <= reach; row++) {
    for (let column = -reach; column <= reach; column++) {
      const cover = Math.min(1, radius + 0.5 - Math.hypot(row, column));
      if (cover < 0.05) continue;
      columns.push(column);
      rows.push(row);
      alphas.push(Math.round(210 * cover));
    }
  }
  return { reach, columns, rows: Int32Array.from(rows), alphas: Int32Array.from(alphas) };
}

/** "#rrggbb" as one opaque pixel. */
function packColour(hex) {
  const channels = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
  return new Int32Array(Uint8Array.of(...channels, 255).buffer)[0];
}

/** Red and blue are 16 bits apart, so one multiplication mixes both. */
function blend(under, over, alpha) {
  const redBlue = (Math.imul(under & 0xff00ff, 256 - alpha) + Math.imul(over & 0xff00ff, alpha)) >>> 8;
  const green = (Math.imul(under & 0xff00, 256 - alpha) + Math.imul(over & 0xff00, alpha)) >>> 8;
  return 0xff000000 | (redBlue & 0xff00ff) | (green & 0xff00);
}
