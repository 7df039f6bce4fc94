// The map's dots, and moving about it by mouse, touch and keyboard.

const HOVER_REACH = 12;
const DRAG_START = 4;
/** The share of an island's radius that its dots fill. */
const SHORE = 0.94;

class TextMap {
  /** `onPick` gets a node to open. `describe` gives a row's tooltip. */
  constructor({ onPick, describe }) {
    Object.assign(this, { onPick, describe, canvas: byId("overlay"), tooltip: byId("tooltip"), pointers: new Map() });
    this.emphasis = { ringed: null, marked: null, crosshair: false };
    this.view = { x: 0.5, y: 0.5, scale: 1, width: 0, height: 0 };
    this.listen();
  }

  /** A dot for each held row of the tree. */
  setTree({ root, nodes, leafOf }) {
    const inside = islandFlags(root);
    this.rows = Uint32Array.from({ length: nHeld }, (_, row) => row).filter((row) => inside[entries.island[row]]);
    this.dotOf = new Int32Array(nHeld).fill(-1);
    const [xs, ys, colours] = [Float32Array, Float32Array, Uint8Array].map((Kind) => new Kind(this.rows.length));
    this.rows.forEach((row, dot) => {
      const { x, y, radius, colour } = leafOf.get(entries.island[row]);
      const reach = (SHORE * radius) / OFFSET_STEPS;
      [xs[dot], ys[dot], colours[dot], this.dotOf[row]] = [x + reach * rows.x[row], y + reach * rows.y[row], colour, dot];
    });
    // The distance between neighbouring dots, were they spread evenly over the islands.
    const area = sum(nodes.filter(({ children }) => !children.length).map(({ radius }) => Math.PI * radius ** 2));
    this.scene = { xs, ys, colours, spacing: Math.sqrt(area / xs.length), nodes: nodes.slice(1), lit: new Uint8Array(xs.length) };
    this.grid = new Grid(xs, ys);
  }

  /** Lights the selected rows of the open node, and names what is listed. Its neighbours fade, but can be picked. */
  show({ node, listed }, selection) {
    const { scene } = this;
    scene.lit.fill(0);
    for (const row of selection.rowsOf(node)) scene.lit[this.dotOf[row]] = 1;
    const path = pathTo(node);
    const neighbours = path.slice(0, -1).reverse().flatMap(({ children }) => children.filter((child) => !path.includes(child)));
    scene.named = [...(listed.length || !node.parent ? listed : [node]), ...neighbours];
    const named = new Set(scene.named);
    scene.discs = scene.nodes.filter((each) => each.kind !== "subcluster" || each === node || named.has(each));
    scene.open = new Set(selection.present(scene.discs.filter((each) => isWithin(each, node))));
    this.emphasis.ringed = null;
    if (node === this.node) return this.redraw();
    this.node = node;
    this.fit();
  }

  emphasise(changes) {
    Object.assign(this.emphasis, changes);
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      if (!this.painter || !this.canvas.clientWidth) return;
      if (this.stale) this.painter.paintDots(this.view, this.scene);
      this.painter.paintOverlay(this.view, this.scene, { ...this.emphasis, stale: this.stale, dot: this.dotOf[this.emphasis.marked] ?? -1 });
      this.stale = false;
    });
  }

  redraw() {
    this.stale = true;
    this.tooltip.hidden = true;
    this.emphasise({ marked: null });
  }

  resize() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (!width || !height) return;
    Object.assign(this.view, { width, height });
    // Dots among so many are specks anyway, and a quarter of the pixels is drawn much sooner.
    const dotRatio = Math.min(devicePixelRatio, nHeld > MANY_DOTS ? 1 : 2);
    this.painter = new Painter(byId("dots"), this.canvas, lookOf(document.body), this.view, dotRatio, devicePixelRatio);
    this.fit();
  }

  /** Fills the map with the open node. */
  fit() {
    const { node, view } = this;
    const discs = node.parent || !node.children.length ? [node] : node.children;
    const extent = (axis) => [-1, 1].map((side) => side * discs.reduce((most, disc) => Math.max(most, side * disc[axis] + disc.radius), -Infinity));
    const [[left, right], [top, bottom]] = [extent("x"), extent("y")];
    const scale = (node.parent ? 0.86 : 0.95) * Math.min(view.width / (right - left), (view.height - 40) / (bottom - top));
    Object.assign(view, { x: (left + right) / 2, y: (top + bottom) / 2, scale: Math.max(1, scale) });
    this.redraw();
  }

  /** The map as it is, on white and sharp enough for a slide. */
  snapshot() {
    const [dots, overlay] = [element("canvas"), element("canvas")];
    const painter = new Painter(dots, overlay, lookOf(byId("paper")), this.view, 3, 3);
    painter.paintDots(this.view, this.scene);
    painter.paintOverlay(this.view, this.scene, {});
    painter.dots.drawImage(overlay, 0, 0, this.view.width, this.view.height);
    return dots;
  }

  pan(right, down) {
    const { view } = this;
    view.x = Math.max(0, Math.min(1, view.x - right / view.scale));
    view.y = Math.max(0, Math.min(1, view.y - down / view.scale));
    this.redraw();
  }

  /** Zooms about a point on the screen, which stays where it is. */
  zoom(factor, x = this.view.width / 2, y = this.view.height / 2) {
    const { view } = this;
    const scale = Math.max(0.5 * Math.min(view.width, view.height), Math.min(400 * view.height, view.scale * factor));
    const growth = scale / view.scale - 1;
    view.scale = scale;
    this.pan((view.width / 2 - x) * growth, (view.height / 2 - y) * growth);
  }

  /** The row and the node at a point on the screen; either may be missing. A name counts before what lies under it. */
  at(screenX, screenY) {
    const { view, scene } = this;
    const label = this.painter.labels.find(({ x, y, width, height }) => Math.abs(x - screenX) <= width / 2 + 3 && Math.abs(y - screenY) <= height / 2 + 2);
    if (label) return { row: null, node: label.node };
    const x = view.x + (screenX - view.width / 2) / view.scale;
    const y = view.y + (screenY - view.height / 2) / view.scale;
    const dot = this.grid.nearest(x, y, HOVER_REACH / view.scale, (point) => scene.lit[point]);
    const row = dot === null ? null : this.rows[dot];
    const covers = (node) => Math.hypot(node.x - x, node.y - y) < node.radius;
    const holds = (node) => row !== null && node.islands.includes(entries.island[row]);
    return { row, node: scene.named.find(covers) ?? scene.named.find(holds) ?? (covers(this.node) ? this.node : undefined) };
  }

  /** A click on the sea leads one level up. */
  pick(x, y) {
    const node = this.at(x, y).node ?? above(this.node);
    if (node && node !== this.node) this.onPick(node);
    else this.hover(x, y);
  }

  hover(x, y) {
    const { row, node } = this.at(x, y);
    const { tooltip, view } = this;
    const target = node && node !== this.node ? node : null;
    this.canvas.classList.toggle("pointing", target !== null);
    this.emphasise({ marked: row, ringed: target });
    tooltip.hidden = row === null && !target;
    if (tooltip.hidden) return;
    tooltip.replaceChildren(...(row === null ? [element("p.line", {}, swatch(target), nameOf(target))] : this.describe(row)));
    const beside = (position, size, room) => Math.max(4, position + size + 20 < room ? position + 14 : position - size - 14);
    tooltip.style.translate = `${beside(x, tooltip.offsetWidth, view.width)}px ${beside(y, tooltip.offsetHeight, view.height)}px`;
  }

  listen() {
    const { canvas, pointers } = this;
    new ResizeObserver(() => this.resize()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.resize());
    byId("zoom-in").onclick = () => this.zoom(1.6);
    byId("zoom-out").onclick = () => this.zoom(1 / 1.6);
    byId("zoom-fit").onclick = () => this.fit();

    canvas.addEventListener("wheel", (event) => {
      // A plain wheel scrolls the page. Browsers report a pinch on a touchpad as one with Ctrl held.
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      this.zoom(Math.exp(-0.01 * Math.max(-30, Math.min(30, pixels))), event.offsetX, event.offsetY);
    }, { passive: false });
    canvas.onpointerdown = (event) => {
      if (event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
      this.dragged = pointers.size > 1;
    };
    canvas.onpointermove = (event) => {
      if (pointers.has(event.pointerId)) this.drag(event.pointerId, event.offsetX, event.offsetY);
      else this.hover(event.offsetX, event.offsetY);
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
    canvas.onclick = (event) => this.dragged || this.pick(event.offsetX, event.offsetY);
    canvas.onpointerleave = (event) => {
      // A finger always leaves as it lifts, and would never get to read the tooltip.
      if (event.pointerType === "touch") return;
      this.tooltip.hidden = true;
      this.emphasise({ marked: null, ringed: null });
    };
    canvas.onkeydown = (event) => this.press(event);
    canvas.onfocus = () => this.emphasise({ crosshair: canvas.matches(":focus-visible") });
    canvas.onblur = () => {
      this.tooltip.hidden = true;
      this.emphasise({ crosshair: false, marked: null, ringed: null });
    };
  }

  drag(pointer, x, y) {
    const [lastX, lastY] = this.pointers.get(pointer);
    if (!this.dragged && Math.hypot(x - lastX, y - lastY) < DRAG_START) return;
    this.dragged = true;
    this.pointers.set(pointer, [x, y]);
    const other = [...this.pointers].find(([id]) => id !== pointer)?.[1];
    if (!other) return this.pan(x - lastX, y - lastY);
    this.pan((x - lastX) / 2, (y - lastY) / 2);
    const span = (fromX, fromY) => Math.max(1, Math.hypot(fromX - other[0], fromY - other[1]));
    this.zoom(span(x, y) / span(lastX, lastY), ...other);
  }

  press(event) {
    const middle = [this.view.width / 2, this.view.height / 2];
    const step = event.shiftKey ? 8 : 40;
    const action = {
      ArrowLeft: () => this.pan(step, 0),
      ArrowRight: () => this.pan(-step, 0),
      ArrowUp: () => this.pan(0, step),
      ArrowDown: () => this.pan(0, -step),
      "+": () => this.zoom(1.4),
      "=": () => this.zoom(1.4),
      "-": () => this.zoom(1 / 1.4),
      0: () => this.fit(),
      Enter: () => this.pick(...middle),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
    this.emphasise({ crosshair: true });
    this.hover(...middle);
  }
}
