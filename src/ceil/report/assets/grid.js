// A spatial index over the unit square, so that hovering looks at a few points and not at every one.

class Grid {
  constructor(xs, ys) {
    this.xs = xs;
    this.ys = ys;
    this.side = Math.ceil(Math.sqrt(xs.length / 4));
    // Each cell is a linked list: its first point, and for each point the next.
    this.first = new Int32Array(this.side ** 2).fill(-1);
    this.next = new Int32Array(xs.length);
    for (let point = 0; point < xs.length; point++) {
      const cell = this.slot(ys[point]) * this.side + this.slot(xs[point]);
      this.next[point] = this.first[cell];
      this.first[cell] = point;
    }
  }

  slot(position) {
    return Math.max(0, Math.min(this.side - 1, Math.floor(position * this.side)));
  }

  /** The nearest point within `reach` that `wanted` accepts, or null. */
  nearest(x, y, reach, wanted) {
    let best = null;
    let least = reach;
    for (let row = this.slot(y - reach); row <= this.slot(y + reach); row++) {
      for (let column = this.slot(x - reach); column <= this.slot(x + reach); column++) {
        for (let point = this.first[row * this.side + column]; point >= 0; point = this.next[point]) {
          const distance = Math.hypot(this.xs[point] - x, this.ys[point] - y);
          if (distance < least && wanted(point)) [best, least] = [point, distance];
        }
      }
    }
    return best;
  }
}
