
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
  }

  withRole(...roles) {
    return this.columns.filter((column) => roles.includes(column.role));
  }

  // weight is how many kernels or tests a row stands for.
  weight(row) {
    return this.by.count ? Number(this.by.count.of(row).text) : 1;
  }

  count(rows) {
    return rows.reduce((sum, row) => sum + this.weight(row), 0);
  }

  // filter keeps the rows that have every chosen text, and each word of the search somewhere.
  filter(search, choices) {
    let rows = this.all;
    for (const [column, text] of choices) rows = rows.filter((row) => column.of(row).text === text);
    const columns = this.withRole("name", "note", "detail", "choice");
    for (const word of search.toLowerCase().split(/\s+/).filter(Boolean)) {
      const parts = word.split("*");
      const hits = columns.map((column) => {
        column.lower ??= column.cells.map((cell) => `${cell.text}${cell.parameters ?? ""} ${cell.symbol ?? ""}`.toLowerCase());
        return column.lower.map((text) => hasInOrder(text, parts));
      });
      rows = rows.filter((row) => columns.some((column, i) => hits[i][column.at[row]]));
    }
    return rows;
  }

  // sort is stable, and puts unknown cells last in both directions.
  sort(rows, { column, descending }, byChange) {
    if (!column) return rows;
    const keys = column.cells.map((cell) => sortKey(column, cell, byChange));
    const compare = (a, b) => (typeof a === "string" ? collator.compare(a, b) : a - b);
    const order = [...new Set(keys)].filter((key) => key !== undefined).sort(compare);
    if (descending) order.reverse();
    const places = new Map(order.map((key, place) => [key, place]));
    const ranks = keys.map((key) => places.get(key) ?? order.length);
    return Int32Array.from(Float64Array.from(rows, (row) => ranks[column.at[row]] * this.rows + row).sort(), (key) => key % this.rows);
  }

  // fold groups the instances of a template that have the same badges, where the first of them is.
  fold(rows) {
    const name = this.by.name, badges = this.withRole("badge"), groups = new Map();
    name.templates ??= name.cells.map((cell) => cell.text.replace(/<.*/, "<…>"));
    for (const row of rows) {
      const template = name.templates[name.at[row]];
      const key = badges.reduce((prefix, column) => `${column.at[row]} ${prefix}`, template);
      if (!groups.has(key)) groups.set(key, { key, template, rows: [] });
      groups.get(key).rows.push(row);
    }
    return groups.values();
  }
}

const collator = new Intl.Collator("en", { numeric: true });

function sortKey(column, cell, byChange) {
  if (column.role !== "figure") return cell.value ?? (cell.text === "?" || cell.text === "" ? undefined : cell.text);
  if (!byChange) return cell.value;
  return cell.was === undefined ? undefined : cell.value - cell.was;
}

function hasInOrder(text, parts) {
  let from = 0;
  for (const part of parts) {
    const at = text.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return true;
}
