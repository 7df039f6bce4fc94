// Moving about the map by mouse, touch and keyboard.

const HOVER_REACH = 12;
const DRAG_START = 4;

class TextMap {
  /** `onPick` gets a cluster's id, or null for the sea. `describe` gives a text's tooltip. */
  constructor({ onPick, describe }) {
    this.canvas = byId("overlay");
    this.tooltip = byId("tooltip");
    this.painter = new Painter(byId("dots"), this.canvas);
    this.grid = new Grid(xs, ys);
    this.onPick = onPick;
    this.describe = describe;
    this.lit = new Uint8Array(texts.length);
    this.emphasis = { named: clusters, ringed: null, marked: null, crosshair: false };
    this.pointers = new Map();
    this.bounds = clusters.reduce(
      ([right, bottom], { x, y, radius }) => [Math.max(right, x + SHORE * radius), Math.max(bottom, y + SHORE * radius)],
      [0, 0],
    );
    this.resize();
    this.listen();
  }

  /** Colours the texts `found` and names the clusters `named`; the rest fade. */
  show(found, named) {
    this.lit.fill(0);
    for (const text of found) this.lit[text] = 1;
    this.litCount = found.length;
    this.emphasis.named = named;
    this.redraw();
  }

  emphasise(changes) {
    Object.assign(this.emphasis, changes);
    this.schedule();
  }

  redraw() {
    this.stale = true;
    this.tooltip.hidden = true;
    this.emphasise({ marked: null });
  }

  schedule() {
    this.frame ??= requestAnimationFrame(() => {
      if (this.stale) this.painter.paintDots(this.view, this.lit, this.litCount, this.emphasis.named);
      this.painter.paintOverlay(this.view, this.emphasis);
      this.stale = false;
      this.frame = null;
    });
  }

  resize() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const zoom = this.view ? this.view.scale / this.fitScale : 1;
    const margin = width < 500 ? 20 : 64;
    this.fitScale = Math.max(1, Math.min((width - margin) / this.bounds[0], (height - margin) / this.bounds[1]));
    this.view = { x: this.bounds[0] / 2, y: this.bounds[1] / 2, ...this.view, width, height, scale: zoom * this.fitScale };
    this.painter.resize(width, height);
    this.redraw();
  }

  fit() {
    Object.assign(this.view, { x: this.bounds[0] / 2, y: this.bounds[1] / 2, scale: this.fitScale });
    this.redraw();
  }

  /** Brings a cluster into view, if it is outside. */
  reveal(cluster) {
    const [x, y] = toScreen(this.view, cluster.x, cluster.y);
    if (x >= 0 && y >= 0 && x <= this.view.width && y <= this.view.height) return;
    Object.assign(this.view, { x: cluster.x, y: cluster.y });
    this.redraw();
  }

  pan(right, down) {
    const { view } = this;
    view.x = Math.max(0, Math.min(this.bounds[0], view.x - right / view.scale));
    view.y = Math.max(0, Math.min(this.bounds[1], view.y - down / view.scale));
    this.redraw();
  }

  /** Zooms about a point on the screen, which stays where it is. */
  zoom(factor, x = this.view.width / 2, y = this.view.height / 2) {
    const { view } = this;
    const scale = Math.max(0.7 * this.fitScale, Math.min(200 * this.fitScale, view.scale * factor));
    const growth = scale / view.scale - 1;
    view.scale = scale;
    this.pan((view.width / 2 - x) * growth, (view.height / 2 - y) * growth);
  }

  /** The text and the cluster at a point on the screen; either may be null. */
  at(screenX, screenY) {
    const { view } = this;
    const x = view.x + (screenX - view.width / 2) / view.scale;
    const y = view.y + (screenY - view.height / 2) / view.scale;
    const reach = HOVER_REACH / view.scale;
    const text = this.grid.nearest(x, y, reach, (point) => this.lit[point]) ?? this.grid.nearest(x, y, reach, () => true);
    if (text !== null) return { text, cluster: labels[text] };
    const island = clusters.find((cluster) => Math.hypot(cluster.x - x, cluster.y - y) < SHORE * cluster.radius);
    return { text, cluster: island?.id ?? null };
  }

  hover(x, y) {
    const { text, cluster } = this.at(x, y);
    const { tooltip, view } = this;
    this.canvas.classList.toggle("pointing", cluster !== null);
    this.emphasise({ marked: text });
    tooltip.hidden = text === null;
    if (text === null) return;
    tooltip.replaceChildren(...this.describe(text));
    const beside = (position, size, room) => Math.max(4, position + size + 20 < room ? position + 14 : position - size - 14);
    tooltip.style.translate = `${beside(x, tooltip.offsetWidth, view.width)}px ${beside(y, tooltip.offsetHeight, view.height)}px`;
  }

  listen() {
    const { canvas, pointers } = this;
    new ResizeObserver(() => this.resize()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
      this.painter.readTheme();
      this.redraw();
    });
    byId("zoom-in").onclick = () => this.zoom(1.6);
    byId("zoom-out").onclick = () => this.zoom(1 / 1.6);
    byId("zoom-fit").onclick = () => this.fit();

    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      // Browsers report a pinch on a touchpad as small wheel steps with Ctrl held.
      this.zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), event.offsetX, event.offsetY);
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
    canvas.onpointerup = (event) => {
      if (!pointers.delete(event.pointerId) || this.dragged) return;
      this.onPick(this.at(event.offsetX, event.offsetY).cluster);
      this.hover(event.offsetX, event.offsetY);
    };
    canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
    canvas.onpointerleave = (event) => {
      // A finger always leaves as it lifts, and would never get to read the tooltip.
      if (event.pointerType === "touch") return;
      this.tooltip.hidden = true;
      this.emphasise({ marked: null });
    };
    canvas.onkeydown = (event) => this.press(event);
    canvas.onfocus = () => this.emphasise({ crosshair: canvas.matches(":focus-visible") });
    canvas.onblur = () => {
      this.tooltip.hidden = true;
      this.emphasise({ crosshair: false, marked: null });
    };
  }

  drag(pointer, x, y) {
    const [lastX, lastY] = this.pointers.get(pointer);
    if (!this.dragged && Math.hypot(x - lastX, y - lastY) < DRAG_START) return;
    this.dragged = true;
    this.pointers.set(pointer, [x, y]);
    const other = [...this.pointers].find(([id]) => id !== pointer)?.[1];
    if (!other) return this.pan(x - lastX, y - lastY);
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
      Enter: () => this.onPick(this.at(...middle).cluster),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
    this.emphasise({ crosshair: true });
    this.hover(...middle);
  }
}
