
// A section is one table with its controls, and for kernels its plots.

function section(table, main) {
  let rows, order = {};
  const choosable = table.withRole("badge", "choice").filter((column) => column.cells.length > 1);
  const selects = choosable.map((column) => chooser(table, column));
  const search = html("input", { type: "search", placeholder: `Search ${table.noun}`, "aria-label": `Search ${table.noun}`, spellcheck: false, autocomplete: "off" });
  const folded = html("input", { type: "checkbox", name: "fold", checked: table.onlyChanges ? "" : undefined });
  const byChange = html("input", { type: "checkbox", name: "by-change" });
  const count = html("output", { class: "plain" });

  // A heading sorts worst first, then the other way, and then restores the first order.
  const grid = new Grid(table, (column) => {
    const worstFirst = column.role === "figure" && !column.lowerIsWorse;
    if (order.column !== column) order = { column, descending: worstFirst };
    else order = order.descending === worstFirst ? { column, descending: !worstFirst } : {};
    arrange();
  });
  const pictures = table.fits && plots(table, (text) => {
    search.value = text;
    filter();
    search.focus();
  });

  function arrange() {
    grid.show(table.sort(rows, order, byChange.checked), order, folded.checked);
  }

  function filter() {
    rows = table.filter(search.value, choosable.map((column, i) => [column, selects[i].value]).filter(([, text]) => text));
    count.value = (rows.length < table.rows ? `${table.count(rows)} of ` : "") + counted(table.count(table.all), table.noun);
    pictures?.draw(rows);
    arrange();
  }

  search.addEventListener("input", filter);
  for (const select of selects) select.addEventListener("change", filter);
  for (const box of [folded, byChange]) box.addEventListener("change", arrange);
  main.append(html("section", { id: table.id },
    html("h2", {}, table.title),
    html("div", { class: "tools" },
      search, selects.map((select, i) => html("label", {}, `${choosable[i].heading} `, select)),
      table.fits && html("label", {}, folded, "Fold templates"), table.compares && html("label", {}, byChange, "Sort by change"), count),
    pictures?.node, grid.node,
    html("div", { class: "pager" }, html("p", {}, table.fits && "? is unknown, 32..64 a range, 16+ a lower bound and ~4 an estimate."), grid.turner)));
  filter();
}

function chooser(table, column) {
  const counts = new Map();
  for (const row of table.sort(table.all, { column })) tally(counts, column.of(row).text, table.weight(row));
  counts.delete("");
  return html("select", { name: column.key }, html("option", { value: "" }, "all"),
    [...counts].map(([text, n]) => html("option", { value: text }, `${text === "?" ? "unknown" : text} (${n})`)));
}

for (const data of JSON.parse(document.getElementById("data").textContent)) section(new Table(data), document.querySelector("main"));

addEventListener("keydown", (event) => {
  const search = (event.target.closest?.("main > section") ?? document).querySelector("[type=search]");
  if (event.key !== "/" || event.ctrlKey || event.metaKey || !search || event.target === search) return;
  event.preventDefault();
  search.select();
  search.focus();
});
