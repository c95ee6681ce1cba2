
// A Grid shows one page of lines. A line is a row, or a fold of several.

const pageSize = 100;
const leastFold = 3;

function figure(cell) {
  if (cell.before) return [html("span", { class: "plain" }, `${cell.before} → `), html("b", { class: cell.tone }, cell.text)];
  if (cell.text === "?") return html("span", { class: "doubt", title: "unknown" }, "?");
  return html("span", { class: cell.tone ?? (cell.text === "0" ? "plain" : undefined) }, cell.text);
}

class Grid {
  constructor(table, onSort) {
    this.table = table;
    this.columns = table.withRole("badge", "name", "choice", "figure");
    this.open = new Set(); // the keys of folds, and the rows whose details show
    this.headings = this.columns.map((column) =>
      html("th", { scope: "col", class: column.role, "data-key": column.key }, html("button", { title: column.meaning, click: () => onSort(column) }, column.heading)));
    this.body = html("tbody", { keydown: (event) => this.step(event) });
    this.place = html("span");
    this.previous = html("button", { class: "previous", click: () => this.turn(-1) }, "Previous");
    this.next = html("button", { class: "next", click: () => this.turn(1) }, "Next");
    this.turner = [this.place, this.previous, this.next];
    this.node = html("div", { class: "card grid" }, html("table", { "aria-label": table.title }, html("thead", {}, html("tr", {}, this.headings)), this.body));
  }

  show(rows, order, folded) {
    this.columns.forEach((column, i) => {
      if (column === order.column) this.headings[i].setAttribute("aria-sort", order.descending ? "descending" : "ascending");
      else this.headings[i].removeAttribute("aria-sort");
    });
    this.rows = rows;
    this.groups = folded ? [...this.table.fold(rows)] : undefined;
    this.page = 0;
    this.draw();
  }

  lines() {
    if (!this.groups) return this.rows;
    return this.groups.flatMap((group) => {
      if (group.rows.length < leastFold) return group.rows;
      return this.open.has(group.key) ? [group, ...group.rows.map((member) => ({ member }))] : [group];
    });
  }

  draw() {
    const lines = this.lines(), from = this.page * pageSize;
    this.pages = Math.max(Math.ceil(lines.length / pageSize), 1);
    this.body.replaceChildren(...Array.from(lines.slice(from, from + pageSize), (line) => (line.rows ? this.foldLine(line) : this.rowLine(line.member ?? line, line.member !== undefined))));
    if (!lines.length) this.body.append(html("tr", {}, html("td", { class: "empty", colspan: this.columns.length }, "Nothing matches.")));
    this.body.querySelector("button")?.setAttribute("tabindex", 0);
    this.place.textContent = `Page ${this.page + 1} of ${this.pages}`;
    // A button that is really disabled would drop the keyboard's focus.
    this.previous.setAttribute("aria-disabled", this.page === 0);
    this.next.setAttribute("aria-disabled", this.page === this.pages - 1);
    for (const node of this.turner) node.hidden = this.pages === 1;
  }

  turn(by) {
    if (this.page + by < 0 || this.page + by >= this.pages) return;
    this.page += by;
    this.draw();
    this.focus(0);
  }

  focus(line) {
    const button = this.body.rows[line]?.querySelector("button");
    if (!button) return;
    this.body.querySelector("[tabindex='0']")?.setAttribute("tabindex", -1);
    button.setAttribute("tabindex", 0);
    button.focus();
  }

  // step moves by arrow keys, so that the rows are one stop for Tab.
  step(event) {
    const at = event.target.closest("tr").sectionRowIndex;
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: this.body.rows.length - 1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    this.focus(to);
  }

  opener(key, text) {
    const click = (event) => {
      const at = event.target.closest("tr").sectionRowIndex;
      if (!this.open.delete(key)) this.open.add(key);
      this.draw();
      this.focus(at);
    };
    return html("button", { "aria-expanded": this.open.has(key), tabindex: -1, click }, text);
  }

  line(kind, name, contentOf) {
    return html("tr", { class: kind }, this.columns.map((column) =>
      html(column.role === "name" ? "th" : "td", { scope: column.role === "name" ? "row" : undefined, class: column.role, "data-key": column.key }, column.role === "name" ? name : contentOf(column))));
  }

  rowLine(row, isMember) {
    const { name, note } = this.table.by, times = this.table.weight(row);
    const title = [
      this.opener(row, name.of(row).text), times > 1 && html("span", { class: "note" }, ` × ${times}`),
      note?.of(row).text && html("p", { class: "note" }, note.of(row).text), this.open.has(row) && this.details(row),
    ];
    return this.line(isMember ? "member" : undefined, title, (column) => content(column, row));
  }

  details(row) {
    const name = this.table.by.name.of(row);
    const facts = [["Symbol", name.symbol], ["Parameters", name.parameters], ...this.table.withRole("detail").map((column) => [column.heading, column.of(row).text])];
    return html("dl", {}, facts.filter(([, text]) => text).flatMap(([term, text]) => [html("dt", {}, term), html("dd", {}, text)]));
  }

  // foldLine shows the figures of its first member, which is the worst in the order chosen.
  foldLine({ key, template, rows }) {
    const { name, note } = this.table.by, [first] = rows, isOpen = this.open.has(key);
    const title = [
      this.opener(key, template), " ", html("span", { class: "badge plain" }, counted(this.table.count(rows), this.table.noun)),
      !isOpen && html("p", { class: "note" }, `first ${name.of(first).text.slice(template.replace("<…>", "").length)}`.trim(), note?.of(first).text && `: ${note.of(first).text}`),
    ];
    return this.line("fold", title, (column) => {
      if (column.role === "figure" && isOpen) return "";
      const distinct = column.role === "choice" ? new Set(rows.map((row) => column.at[row])).size : 1;
      return distinct > 1 ? `${distinct} targets` : content(column, first);
    });
  }
}

function content(column, row) {
  const cell = column.of(row);
  if (column.role !== "badge") return figure(cell);
  return cell.text && html("span", { class: `badge ${cell.tone ?? "plain"}` }, cell.text);
}
