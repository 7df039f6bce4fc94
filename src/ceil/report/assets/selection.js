// The rows that the filters and the search leave, and every count of them.

class Selection {
  /** `filters` are the parts of an address. */
  constructor(filters, tree) {
    this.terms = parseQuery(filters.q ?? "");
    this.searching = this.terms.length > 0;
    this.values = segments.map(({ column, values }) => values.indexOf(filters[`by.${column}`]));
    const [firstMonth, lastMonth] = [filters.from, filters.to].map((label) => months.indexOf(label));
    const bound = (label, last) => periods?.labels.indexOf(months.includes(label) ? periodOf(label, last) : label) ?? -1;
    /** The first and the last period that the filter leaves a day of, or −1 for an open end. */
    [this.from, this.to] = [bound(filters.from, false), bound(filters.to, true)];
    const dated = this.from >= 0 || this.to >= 0;
    const [first, last] = [Math.max(this.from, 0), this.to < 0 ? Infinity : this.to];
    const wanted = this.values.flatMap((value, column) => (value < 0 ? [] : [[entries.segments[column], segments[column].valuesOf.map((own) => own.includes(value))]]));
    const inTree = islandFlags(tree.root);
    this.filtered = dated || wanted.length > 0;

    /** What shares are taken of. Only the held rows can be searched. */
    this.base = [];
    for (let entry = 0; entry < (this.searching ? nHeld : nEntries); entry++) {
      if (!inTree[entries.island[entry]]) continue;
      if (dated && (entries.period[entry] < first || entries.period[entry] > last)) continue;
      if ((firstMonth >= 0 && entries.month[entry] < firstMonth) || (lastMonth >= 0 && entries.month[entry] > lastMonth)) continue;
      if (wanted.every(([codes, hasValue]) => hasValue[codes[entry]])) this.base.push(entry);
    }
    const matching = this.searching && matchingTexts(this.terms);
    const asked = filters.in === "columns";
    const cells = matching && (asked || !matching.includes(true)) && matchingCells(filters.q);
    /** Cells stand in for the texts where asked; a rare one also where no text matches, whatever the filters. */
    this.cells = cells && (asked || cells.isRare()) && cells;
    this.found = matching ? this.base.filter(this.cells ? this.cells.has : (row) => matching[rows.text[row]]) : this.base;

    [this.sizes, this.strays, this.weights] = [new Uint32Array(nIslands), new Uint32Array(nIslands), new Float64Array(nIslands)];
    for (const entry of this.found) {
      this.sizes[entries.island[entry]] += sizeOf(entry);
      this.weights[entries.island[entry]] += weightOf(entry);
      if (entries.outlier[entry]) this.strays[entries.island[entry]] += sizeOf(entry);
    }
    this.total = this.base.reduce((total, entry) => total + sizeOf(entry), 0);
    this.totalWeight = this.base.reduce((total, entry) => total + weightOf(entry), 0);
  }

  /** A node's rows, and the outliers among them. */
  count = (node) => sum(node.islands.map((island) => this.sizes[island]));
  outliers = (node) => sum(node.islands.map((island) => this.strays[island]));
  weight = (node) => sum(node.islands.map((island) => this.weights[island]));
  share = (node) => this.weight(node) / this.totalWeight;

  /** By a code for each entry, the sums of an `amount`: the `totals` of the base, and those `of` any node. */
  sums(amount, codes, nCodes, valuesOf = Array.from({ length: nCodes }, (_, code) => [code])) {
    const [totals, cells] = [Array(nCodes).fill(0), []];
    const add = (sums, entry) => valuesOf[codes[entry]]?.forEach((value) => (sums[value] += amount(entry)));
    for (const entry of this.base) add(totals, entry);
    for (const entry of this.found) add((cells[entries.island[entry]] ??= new Float64Array(nCodes)), entry);
    const of = (node) => {
      const found = Array(nCodes).fill(0);
      for (const island of node.islands) cells[island]?.forEach((own, code) => (found[code] += own));
      return found;
    };
    return { totals, of };
  }

  /**
   * By a code for each entry: the `totals` of rows, and any node's `counts`, its `shares`, and its shares
   * `elsewhere`. With `valuesOf`, by the values that each code stands for.
   */
  crosstab(codes, nCodes, valuesOf) {
    const counted = this.sums(sizeOf, codes, nCodes, valuesOf);
    const weighed = entries.weights ? this.sums(weightOf, codes, nCodes, valuesOf) : counted;
    const shares = (node) => weighed.of(node).map((weight, code) => weight / weighed.totals[code]);
    const elsewhere = (node) => {
      const all = this.weight(node);
      // Sums in two orders differ in their last digits.
      return weighed.of(node).map((weight, code) => (all - weight > 1e-9 * all ? all - weight : 0) / (this.totalWeight - weighed.totals[code]));
    };
    return { totals: counted.totals, counts: counted.of, shares, elsewhere };
  }

  /** The `crosstab` of one of the `segments`. */
  bySegment = (index) => this.crosstab(entries.segments[index], segments[index].values.length, segments[index].valuesOf);

  /** The held rows of a node, in the file's order. */
  rowsOf(node) {
    const inside = islandFlags(node);
    return this.found.filter((entry) => entry < nHeld && inside[entries.island[entry]]);
  }

  /** Those of `nodes` that have rows, the largest share first. */
  present(nodes) {
    const sized = nodes.map((node) => [node, this.count(node), this.weight(node)]).filter(([, count]) => count);
    return sized.sort((a, b) => b[2] - a[2]).map(([node]) => node);
  }
}

function islandFlags(node) {
  const flags = new Uint8Array(nIslands);
  for (const island of node.islands) flags[island] = 1;
  return flags;
}
