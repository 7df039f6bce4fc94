// Drawing the map. A view is {x, y, scale, width, height}: its centre, pixels a unit, and its size.

const MANY_DOTS = 30000;
/** The radius, in pixels, that one of a circle's parts needs for their names to show too. */
const ROOM_FOR_A_NAME = 40;
/** How strongly each level's disc is tinted, out of ff. */
const TINTS = { theme: "12", cluster: "16", subcluster: "12" };

const toScreen = (view, x, y) => [
  (x - view.x) * view.scale + view.width / 2,
  (y - view.y) * view.scale + view.height / 2,
];

class Painter {
  /** `look` is what `lookOf` gives. The dots get `dotRatio` pixels for one of the view's, and the names `ratio`. */
  constructor(dots, overlay, look, view, dotRatio, ratio) {
    for (const [canvas, own] of [[dots, dotRatio], [overlay, ratio]]) {
      canvas.width = Math.max(1, Math.round(view.width * own));
      canvas.height = Math.max(1, Math.round(view.height * own));
    }
    Object.assign(this, { look, dotRatio, ratio, dots: dots.getContext("2d", { alpha: false }), overlay: overlay.getContext("2d") });
    this.image = this.dots.createImageData(dots.width, dots.height);
    this.family = getComputedStyle(document.body).fontFamily;
    /** Where the names are, for a click to find. */
    this.labels = [];
  }

  dotRadius(view, scene) {
    return Math.max(0.6, Math.min(5, 0.3 * scene.spacing * view.scale));
  }

  /** Every row as a dot: in colour if it is lit, else grey. */
  paintDots(view, scene) {
    const { look } = this;
    const pixels = new Uint32Array(this.image.data.buffer).fill(packColour(look.card));
    const radius = this.dotRadius(view, scene);
    const [litCount, all] = [sum(scene.lit), scene.lit.length];
    if (litCount < all) this.stamp(pixels, view, scene, radius, 0, look.colours.map(() => packColour(look.faded)));
    // A few matches among many texts would be too small to find.
    const least = litCount < 300 ? 2.5 : litCount < 3000 && litCount < all ? 1.3 : 0;
    this.stamp(pixels, view, scene, Math.max(radius, least), 1, look.colours.map(packColour));
    this.dots.putImageData(this.image, 0, 0);

    const pen = this.dots;
    pen.setTransform(this.dotRatio, 0, 0, this.dotRatio, 0, 0);
    for (const node of scene.discs.filter(({ radius }) => radius * view.scale > 3)) {
      pen.fillStyle = scene.open.has(node) ? look.colours[node.colour] + TINTS[node.kind] : `${look.muted}0a`;
      pen.beginPath();
      pen.arc(...toScreen(view, node.x, node.y), node.radius * view.scale, 0, 2 * Math.PI);
      pen.fill();
    }
  }

  /** Blends dots straight into pixels: canvas paths are too slow for 100,000 of them. */
  stamp(pixels, view, { xs, ys, lit, colours: colourOf }, radius, wanted, colours) {
    const { width, height } = this.image;
    const { reach, columns, rows, alphas } = disc(radius * this.dotRatio);
    const offsets = rows.map((row, k) => row * width + columns[k]);
    const scale = view.scale * this.dotRatio;
    const [left, top] = toScreen(view, 0, 0).map((position) => position * this.dotRatio);
    for (let dot = 0; dot < xs.length; dot++) {
      if (lit[dot] !== wanted) continue;
      const x = Math.floor(left + xs[dot] * scale);
      const y = Math.floor(top + ys[dot] * scale);
      if (x < reach || y < reach || x >= width - reach || y >= height - reach) continue;
      const colour = colours[colourOf[dot]];
      const centre = y * width + x;
      for (let k = 0; k < offsets.length; k++) {
        pixels[centre + offsets[k]] = blend(pixels[centre + offsets[k]], colour, alphas[k]);
      }
    }
  }

  /** Names, the most important first and none over another, and rings for emphasis. */
  paintOverlay(view, scene, { ringed, dot, crosshair, stale }) {
    const pen = this.overlay;
    pen.setTransform(this.ratio, 0, 0, this.ratio, 0, 0);
    pen.clearRect(0, 0, view.width, view.height);
    if (ringed) this.ring(...toScreen(view, ringed.x, ringed.y), ringed.radius * view.scale, this.look.colours[ringed.colour]);
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
    const inner = (node) => {
      const hasRoom = node.children.length > 1 && node.children.some(({ radius }) => radius * view.scale > ROOM_FOR_A_NAME);
      return hasRoom ? node.children.filter((child) => scene.open.has(child)) : [];
    };
    const wanted = (node, weight, colour, places) => {
      const size = weight > 400 && node.radius * view.scale > ROOM_FOR_A_NAME ? 12 : 10.5;
      return { node, colour, places, size, font: `${size > 11 ? weight : 400} ${size}px ${this.family}` };
    };
    // The pointer's ring moves no name, or the name would slip away from the click.
    if (stale || !this.labels.length) {
      this.labels = placeLabels(pen, view, [
        // A name gives way to those of its parts, and moves to its circle's rim.
        ...scene.named.map((node) => wanted(node, 600, scene.open.has(node) ? this.look.ink : this.look.muted, inner(node).length ? ON_RIM : INSIDE)),
        ...scene.named.flatMap(inner).map((node) => wanted(node, 400, this.look.ink, INSIDE)),
      ]);
    }
    for (const label of this.labels) this.write(label);
    if (dot >= 0) this.ring(...toScreen(view, scene.xs[dot], scene.ys[dot]), Math.max(6, this.dotRadius(view, scene) + 3), this.look.ink);
    if (crosshair) this.ring(view.width / 2, view.height / 2, 10, this.look.ink);
  }

  write({ lines, x, y, height, font, colour }) {
    const pen = Object.assign(this.overlay, { font, strokeStyle: `${this.look.card}e6`, lineWidth: 4, fillStyle: colour });
    for (const draw of [pen.strokeText, pen.fillText]) {
      lines.forEach((line, row) => draw.call(pen, line, x, y + height * ((row + 0.5) / lines.length - 0.5)));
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
