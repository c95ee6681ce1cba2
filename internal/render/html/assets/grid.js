
// A Grid shows one page of lines. A line is a row, or a fold of several.

const pageSize = 100;
const leastFold = 3;

function figure(cell) {
  if (cell.before) return [html("span", { class: "plain" }, `${cell.before} → `), html("b", { class: cell.tone }, cell.text)];
  if (cell.text === "?") return html("span", { class: "doubt", title: "unknown" }, "?");
  return html("span", { class: cell.tone ?? (cell.text === "0" ? "plain" : undefined) }, cell.text);
}

class Grid {
  constructor(table, onSort, onTurn) {
    this.table = table;
    this.columns = table.withRole("badge", "name", "choice", "figure");
    this.open = new Set(); // the keys of folds, and the rows whose details show
    this.headings = this.columns.map((column) =>
      html("th", { scope: "col", class: column.role, "data-key": column.key }, html("button", { title: column.meaning, click: () => onSort(column) }, column.heading)));
    this.body = html("tbody", { keydown: (event) => this.step(event) });
    this.pager = new Pager((page) => {
      onTurn(page);
      this.node.scrollIntoView();
    });
    this.sheet = html("table", { "aria-label": table.title }, html("thead", {}, html("tr", {}, this.headings)), this.body);
    this.node = html("div", { class: "card grid" }, this.sheet, this.pager.node);
    this.widthNeeded = 0;
    addEventListener("resize", () => this.fit());
  }

  arrange(rows, order, groups) {
    this.columns.forEach((column, i) => {
      if (column === order.column) this.headings[i].setAttribute("aria-sort", order.descending ? "descending" : "ascending");
      else this.headings[i].removeAttribute("aria-sort");
    });
    Object.assign(this, { rows, groups, page: undefined });
  }

  showPage(page) {
    if (page === this.page) return;
    this.page = page;
    this.draw();
  }

  // fit puts each row's figures under its name if the columns are too wide for the window. So
  // nothing scrolls sideways, and the headings can stick to the top of the window.
  fit() {
    const room = this.node.clientWidth;
    this.node.classList.toggle("stacked", room < this.widthNeeded);
    if (room < this.widthNeeded || this.sheet.offsetWidth <= room + 1) return;
    this.widthNeeded = this.sheet.offsetWidth;
    this.node.classList.add("stacked");
  }

  lines() {
    if (!this.groups) return this.rows;
    return this.groups.flatMap((group) => {
      if (group.rows.length < leastFold) return group.rows;
      return this.open.has(group.key) ? [group, ...group.rows.map((member) => ({ member }))] : [group];
    });
  }

  draw() {
    const lines = this.lines(), pages = Math.max(Math.ceil(lines.length / pageSize), 1);
    const page = Math.min(Math.max(this.page, 0), pages - 1), from = page * pageSize;
    this.body.replaceChildren(...Array.from(lines.slice(from, from + pageSize), (line) => (line.rows ? this.foldLine(line) : this.rowLine(line.member ?? line, line.member !== undefined))));
    if (!lines.length) this.body.append(html("tr", {}, html("td", { class: "empty", colspan: this.columns.length }, "Nothing matches.")));
    this.body.querySelector("button")?.setAttribute("tabindex", 0);
    this.pager.show(page, pages);
    this.fit();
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

  // A line stands out if a badge of its first row is grave.
  line(kind, first, name, contentOf) {
    const isGrave = this.columns.some((column) => column.of(first).grave);
    return html("tr", { class: isGrave ? `${kind} grave` : kind }, this.columns.map((column) => (column.role === "name"
      ? html("th", { scope: "row", class: "name", "data-key": column.key }, name)
      : html("td", { class: column.role, "data-key": column.key, "data-heading": column.heading }, contentOf(column)))));
  }

  rowLine(row, isMember) {
    const name = this.table.by.name.of(row), times = this.table.weight(row);
    const notes = this.table.withRole("note").filter((column) => column.of(row).text);
    const title = [
      this.opener(row, name.overloaded ? name.text + name.parameters : name.text), times > 1 && html("span", { class: "times" }, ` × ${times}`),
      notes.map((column) => html("p", { class: "note", "data-key": column.key }, column.of(row).text)), this.open.has(row) && this.details(row),
    ];
    return this.line(isMember ? "member" : "single", row, title.flat(), (column) => content(column, row));
  }

  details(row) {
    const name = this.table.by.name.of(row);
    const facts = [
      ...this.table.withRole("advice", "line").map((column) => [column.heading, column.of(row).text, column.role]),
      ["Symbol", name.symbol], ["Parameters", name.parameters], ...this.table.withRole("detail").map((column) => [column.heading, column.of(row).text]),
    ];
    return html("dl", {}, facts.filter(([, text]) => text).flatMap(([term, text, role]) => [
      term && html("dt", {}, term),
      html("dd", { class: role }, role === "line" ? [html("code", {}, text), html("button", { class: "copy" }, "Copy")] : text),
    ]));
  }

  // foldLine tells of its first member, but takes each figure from the member that is worst in it.
  foldLine({ key, template, rows }) {
    const { name, note } = this.table.by, [first] = rows, isOpen = this.open.has(key);
    const title = [
      this.opener(key, template), " ", html("span", { class: "badge plain" }, !isOpen && "worst of ", counted(this.table.count(rows), this.table.noun)),
      !isOpen && html("p", { class: "note" }, `first ${name.of(first).text.slice(template.replace("<…>", "").length)}`.trim(), note?.of(first).text && `: ${note.of(first).text}`),
    ];
    return this.line("fold", first, title, (column) => {
      if (column.role === "figure") return isOpen || column.ofOneKernel ? "" : content(column, worstOf(column, rows));
      const distinct = column.role === "choice" ? new Set(rows.map((row) => column.at[row])).size : 1;
      return distinct > 1 ? `${distinct} targets` : content(column, first);
    });
  }
}

function content(column, row) {
  const cell = column.of(row);
  if (column.role !== "badge") return figure(cell);
  return cell.text && html("span", { class: `badge ${cell.tone ?? "plain"}${cell.grave ? " grave" : ""}` }, cell.text);
}
