
// Filtering, sorting and folding. A row is an index. Each question is asked once of a
// column's distinct cells, and the rows only look the answer up.

class Table {
  constructor(data) {
    Object.assign(this, data);
    this.by = {};
    for (const column of this.columns) {
      column.at = column.at ? Int32Array.from(column.at) : new Int32Array(this.rows);
      column.of = (row) => column.cells[column.at[row]];
      this.by[column.key] = column;
    }
    this.all = Int32Array.from({ length: this.rows }, (_, row) => row);
    this.weights = this.by.count?.cells.map((cell) => Number(cell.text));
  }

  withRole(...roles) {
    return this.columns.filter((column) => roles.includes(column.role));
  }

  // weight is how many kernels or tests a row stands for.
  weight(row) {
    return this.weights ? this.weights[this.by.count.at[row]] : 1;
  }

  count(rows) {
    return rows.reduce((sum, row) => sum + this.weight(row), 0);
  }

  // search keeps the rows that have each word somewhere. Spaces in a name do not count.
  search(text) {
    let rows = this.all;
    const columns = this.withRole("name", "note", "detail", "choice");
    for (const word of asked(text).toLowerCase().split(/\s+/).filter(Boolean)) {
      const parts = word.split("*");
      const hits = columns.map((column) => {
        column.lower ??= column.cells.map((cell) => (column.role === "name" ? squeezed(`${cell.text}\n${signatureOf(cell)}\n${cell.symbol ?? ""}`) : cell.text.toLowerCase()));
        return column.lower.map((lower) => hasInOrder(lower, parts));
      });
      rows = rows.filter((row) => columns.some((column, i) => hits[i][column.at[row]]));
    }
    return rows;
  }

  // closeness ranks each name by how well it answers a search, from 0 for the name itself.
  closeness(search) {
    const { name } = this.by, wanted = squeezed(asked(search));
    if (!wanted) return undefined;
    name.spellings ??= name.cells.map((cell) => {
      const { text, symbol = "" } = cell;
      const bare = text.replace(/[<([].*/, (rest, at) => (at ? "" : rest));
      return [text, signatureOf(cell), symbol, bare].map(squeezed);
    });
    return name.spellings.map(([text, signature, symbol, bare]) => {
      if (text === wanted || signature === wanted || symbol === wanted) return 0;
      if (text.endsWith(`::${wanted}`)) return 1;
      if (bare === wanted || bare.endsWith(`::${wanted}`)) return 2;
      return text.includes(wanted) ? 3 : 4;
    });
  }

  // ranks gives each cell of a column its place. Unknown cells are last in both directions.
  ranks({ column, descending }, byChange) {
    const keys = column.cells.map((cell) => sortKey(column, cell, byChange));
    const compare = (a, b) => (typeof a === "string" ? collator.compare(a, b) : a - b);
    const order = [...new Set(keys)].filter((key) => key !== undefined).sort(compare);
    if (descending) order.reverse();
    const places = new Map(order.map((key, place) => [key, place]));
    return keys.map((key) => places.get(key) ?? order.length);
  }

  // byRank sorts rows by the ranks of their cells in a column, if there are any. It is stable.
  byRank(rows, column, ranks) {
    if (!ranks) return rows;
    return Int32Array.from(Float64Array.from(rows, (row) => ranks[column.at[row]] * this.rows + row).sort(), (key) => key % this.rows);
  }

  sort(rows, order, byChange) {
    return this.byRank(rows, order.column, this.ranks(order, byChange));
  }

  // fold groups the instances of a template, where the first of them is. They must have the same
  // badges, and all or none must spill more. A name that was searched for in full stays outside.
  fold(rows, closeness) {
    const name = this.by.name, alike = [...this.withRole("badge"), this.by.spills_more].filter(Boolean), groups = new Map();
    name.templates ??= name.cells.map((cell) => cell.text.replace(/<.*/, "<…>"));
    for (const row of rows) {
      const template = name.templates[name.at[row]];
      const key = closeness?.[name.at[row]] === 0 ? `row ${row}` : alike.reduce((prefix, column) => `${column.at[row]} ${prefix}`, template);
      if (!groups.has(key)) groups.set(key, { key, template, rows: [] });
      groups.get(key).rows.push(row);
    }
    return [...groups.values()];
  }
}

const signatureOf = ({ returns = "", text, parameters = "" }) => returns + text.replace(/ \[[^[]*\]$/, "") + parameters;

// worstOf returns the row with the greatest harm in a column, or else the greatest move, or else
// the worst figure. An unknown figure is worse than 0.
function worstOf(column, rows) {
  const gravity = ({ tone, before, was, value }) => [
    tone === "bad", Boolean(before), was === undefined ? 0 : Math.abs(value - was), column.lowerIsWorse ? -(value ?? Infinity) : value ?? 0.5,
  ];
  column.gravities ??= column.cells.map(gravity);
  return rows.reduce((worst, row) => {
    const a = column.gravities[column.at[row]], b = column.gravities[column.at[worst]], at = a.findIndex((key, i) => key !== b[i]);
    return at >= 0 && a[at] > b[at] ? row : worst;
  });
}

const collator = new Intl.Collator("en", { numeric: true });

function sortKey(column, cell, byChange) {
  if (column.role !== "figure") return cell.value ?? (cell.text === "?" || cell.text === "" ? undefined : cell.text);
  if (!byChange) return cell.value;
  return cell.was === undefined ? undefined : cell.value - cell.was;
}
