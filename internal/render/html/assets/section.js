
// A Section is one table with its controls, and for kernels its plots.

class Section {
  constructor(table) {
    this.table = table;
    this.view = new View(table.id);
    const label = `Search ${table.noun}`;
    this.search = html("input", {
      type: "search", placeholder: label, "aria-label": label, spellcheck: false, autocomplete: "off",
      input: () => this.view.set({ search: this.search.value, page: "" }, true),
    });
    this.menus = table.withRole("badge", "choice").filter((column) => column.cells.length > 1)
      .map((column) => new Menu(table, column, (text) => this.view.set({ [column.key]: text, page: "" })));
    this.folded = this.checkbox("fold", table.startsFolded);
    this.byChange = this.checkbox("by-change", false);
    this.count = html("output", { class: "plain" });
    this.grid = new Grid(table, (column) => this.sortBy(column), (page) => this.view.set({ page: page > 0 && page + 1 }));
    this.plots = table.fits && plots(table, this.view, (symbol) => {
      this.view.set({ search: symbol, page: "" });
      this.search.focus();
    });
    this.node = html("section", { id: table.id },
      html("h2", {}, table.title),
      html("div", { class: "tools" },
        this.search, this.menus.map((menu) => menu.node),
        table.fits && html("label", {}, this.folded, "Fold templates"), table.compares && html("label", {}, this.byChange, "Sort by change"), this.count),
      this.plots?.node, this.grid.node,
      table.fits && html("p", { class: "legend" }, "? is unknown, <=64 an upper bound, 32..64 a range, 16+ a lower bound and ~4 an estimate. A closed fold takes each figure from the kernel that is worst in it."));
  }

  // makeRoom closes the plots unless the first screen has the headings, a few rows and the pager too.
  makeRoom() {
    const needed = 220;
    if (this.plots && this.grid.node.getBoundingClientRect().top + scrollY + needed > innerHeight) this.plots.node.open = false;
  }

  // The address names a checkbox only while it is not as it was at first.
  checkbox(name, atFirst) {
    const change = ({ target }) => this.view.set({ [name]: target.checked !== Boolean(atFirst) && (target.checked ? "yes" : "no"), page: "" });
    return html("input", { type: "checkbox", name, checked: atFirst ? "" : undefined, autocomplete: "off", change });
  }

  // sortBy sorts worst first, then the other way, and then restores the first order.
  sortBy(column) {
    const orders = [column.key, `-${column.key}`];
    if (column.role === "figure" && !column.lowerIsWorse) orders.reverse();
    this.view.set({ sort: orders[orders.indexOf(this.view.get("sort")) + 1], page: "" });
  }

  // show puts the controls, the plots and the rows in step with the address. It passes over
  // what this page does not have, since a link may come from the page of another build.
  show() {
    const { table, view } = this, search = view.get("search"), sort = view.get("sort");
    if (this.search.value !== search) this.search.value = search;
    for (const menu of this.menus) menu.choose(view.get(menu.column.key));
    for (const box of [this.folded, this.byChange]) box.checked = view.get(box.name) ? view.get(box.name) === "yes" : box.defaultChecked;

    const filter = JSON.stringify([search, view.get("plot"), this.menus.map((menu) => menu.select.value)]);
    if (filter !== this.shownFilter) this.filter(search);
    const arrangement = JSON.stringify([filter, sort, this.folded.checked, this.byChange.checked]);
    if (arrangement !== this.shownArrangement) {
      const order = { column: this.grid.columns.find((column) => column.key === sort.replace(/^-/, "")), descending: sort.startsWith("-") };
      const closeness = table.closeness(search);
      const rows = order.column ? table.sort(this.rows, order, this.byChange.checked) : table.byRank(this.rows, table.by.name, closeness);
      this.grid.arrange(rows, order, this.folded.checked && table.fold(rows, closeness));
    }
    [this.shownFilter, this.shownArrangement] = [filter, arrangement];
    this.grid.showPage((parseInt(view.get("page")) || 1) - 1);
  }

  // filter lets each menu count the rows that the search and the other menus leave.
  filter(search) {
    const { table, menus } = this, found = table.search(search);
    const keptBy = (some) => some.reduce((rows, menu) => menu.keep(rows), found);
    for (const menu of menus) menu.count(keptBy(menus.filter((other) => other !== menu)));
    this.rows = keptBy(menus);
    this.count.value = (this.rows.length < table.rows ? `${table.count(this.rows)} of ` : "") + counted(table.count(table.all), table.noun);
    this.plots?.draw(this.rows);
  }
}

// A Menu keeps the rows that have one text in a column.
class Menu {
  constructor(table, column, onChoice) {
    Object.assign(this, { table, column });
    const ranks = table.ranks({ column }), places = [...column.cells.keys()].sort((a, b) => ranks[a] - ranks[b]);
    this.options = [...new Set(places.map((at) => column.cells[at].text))].filter(Boolean).map((text) => html("option", { value: text }));
    this.select = html("select", { name: column.key, autocomplete: "off", change: () => onChoice(this.select.value) }, html("option", { value: "" }, "all"), this.options);
    this.node = html("label", {}, `${column.heading} `, this.select);
  }

  choose(text) {
    this.select.value = this.options.some((option) => option.value === text) ? text : "";
  }

  keep(rows) {
    const text = this.select.value;
    return text ? rows.filter((row) => this.column.of(row).text === text) : rows;
  }

  count(rows) {
    const counts = rows.reduce((map, row) => tally(map, this.column.of(row).text, this.table.weight(row)), new Map());
    for (const option of this.options) option.textContent = `${option.value === "?" ? "unknown" : option.value} (${counts.get(option.value) ?? 0})`;
  }
}
