// A query as one whole cell of the rows' other columns, such as a ticket's number.

/** A cell that more rows share is a category, and a word that no text has should not seem to find them. */
const FEW_ROWS = 20;

/** The rows' segments are known without their columns. */
const cellColumns = [
  ...rows.columns,
  ...segments.map(({ column, cells }, index) => ({ name: column, values: cells, codes: entries.segments[index] })).filter(({ name }) => !rows.columns.some((own) => own.name === name)),
];

const looseCells = (column) => (column.loose ??= column.values.map(looseForm));

/** The `columns` that have the query as a cell, and whether a row `has` it in one of them. Null if none does. */
function matchingCells(query) {
  const typed = looseForm(query);
  const bare = typed.replace(/^["'] ?| ?["']$/g, "") || typed;
  const among = cellColumns.filter((column) => looseCells(column).includes(typed) || looseCells(column).includes(bare));
  if (!among.length) return null;
  const isQuery = (loose) => loose === typed || loose === bare;
  const has = (row) => among.some(({ loose, codes }) => isQuery(loose[codes[row]]));
  const isSegment = ({ name }) => segments.some(({ column }) => column === name);
  return {
    columns: among.map(({ name }) => name),
    has,
    isRare: () => !among.some(isSegment) && rows.text.filter((_, row) => has(row)).length <= FEW_ROWS,
    is: (cell) => isQuery(looseForm(cell)),
  };
}

const cellWords = ({ columns }) => `${state.q.trim()} as their ${columns.join(" or ")}`;
