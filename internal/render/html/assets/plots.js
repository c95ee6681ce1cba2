
// The plots of kernels. Each takes the filtered rows and returns a picture, if there is
// anything to draw, and sentences that say the same. Only exact figures are drawn, and the
// sentences count the rest. A kernel that is known to spill is named all the same.

const leftOut = (n, why) => (n ? `Not drawn: ${counted(n, "kernels")} ${why}.` : "");
const highest = (rows, valueOf) => rows.reduce((most, row) => Math.max(most, valueOf(row)), 0);
const exact = (column, row) => (column?.of(row).exact ? column.of(row).value : undefined);
const built = (table, rows) => rows.filter((row) => table.by.fit.of(row).value !== undefined);

// occupancyPlot draws the kernels of the commonest register file, since steps differ between them.
function occupancyPlot(table, filtered, width) {
  const { fit, target, occupancy, status, name } = table.by, all = built(table, filtered);
  if (!all.length) return { text: ["No kernels to draw."] };
  const sizes = all.reduce((map, row) => tally(map, fit.of(row).value, 1), new Map());
  const [[chosen]] = [...sizes].sort((a, b) => b[1] - a[1]);
  const { steps, note, unit } = table.fits[chosen], group = all.filter((row) => fit.of(row).value === chosen);

  // Without a target, a log cannot add its AGPRs to its VGPRs.
  const registers = group.some((row) => exact(table.by.vgpr_count, row) !== undefined) ? table.by.vgpr_count : table.by.vgpr;
  const across = (row) => exact(registers, row), up = (row) => exact(occupancy, row);
  const sized = group.filter((row) => across(row) !== undefined), placed = sized.filter((row) => up(row) !== undefined);
  const rows = placed.length ? placed : sized;
  const rest = [
    leftOut(table.count(group) - table.count(rows), "with no exact figure"),
    leftOut(table.count(all) - table.count(group), "with other steps; choose a target to see them"),
  ];
  if (!rows.length) return { text: rest };

  const targets = target ? [...new Set(Array.from(rows, (row) => target.of(row).text))].filter((text) => text !== "?").sort() : [];
  const most = highest(rows, across);
  const lead = `${counted(table.count(rows), "kernels")}${targets.length ? ` for ${targets.join(", ")}` : ""}, with up to ${most} ${registers.unit}`;
  const axis = { label: registers.unit, most: Math.max(most, steps?.at(-1).registers ?? 0), ticks: steps?.map((step) => step.registers) };
  if (!placed.length) return { chart: histogram(table, rows, across, axis, width), text: [`${lead}.`, steps ? "Their occupancy is unknown." : note, ...rest] };

  const top = highest(rows, up), low = rows.reduce((least, row) => Math.min(least, up(row)), top);
  const chart = new Chart(width, axis, { label: unit ?? occupancy.unit, most: Math.max(top, steps?.[0].waves ?? 0) });
  if (steps) chart.line(steps.flatMap((step, i) => [[steps[i - 1]?.registers ?? 0, step.waves], [step.registers, step.waves]]));
  for (const row of rows) chart.point(across(row), up(row), status.of(row).tone ?? "notable", row, table.weight(row));
  chart.drawPoints((row) => `${name.of(row).text}: ${across(row)} ${registers.unit}, occupancy ${occupancy.of(row).text}`);
  const estimated = rows.some((row) => occupancy.of(row).text.startsWith("~")) ? " (estimated)" : "";
  return { chart, text: [`${lead} and occupancy ${low === top ? low : `${low} to ${top}`}${estimated}.`, note, ...rest] };
}

function histogram(table, rows, valueOf, axis, width) {
  const size = 8 * Math.max(Math.ceil(axis.most / 512), 1);
  const bins = rows.reduce((map, row) => tally(map, Math.floor(valueOf(row) / size) * size, table.weight(row)), new Map());
  const chart = new Chart(width, { ...axis, most: axis.most + size }, { label: "kernels", most: Math.max(...bins.values()) });
  for (const [from, n] of bins) chart.bar(from, from + size, n, `${from} to ${from + size - 1} ${axis.label}: ${counted(n, "kernels")}`);
  return chart;
}

function beforeAfterPlot(table, filtered, width, column) {
  const rows = filtered.filter((row) => column.of(row).was !== undefined);
  const rest = leftOut(table.count(filtered) - table.count(rows), "without this figure on both sides");
  if (!rows.length) return { text: [rest || "No kernels to draw."] };
  const most = highest(rows, (row) => Math.max(column.of(row).was, column.of(row).value)) || 1, root = most > 512;
  const chart = new Chart(width, { label: `${column.unit} before`, most, root }, { label: "after", most, root });
  chart.line([[0, 0], [most, most]]);
  const moves = new Map([[1, 0], [-1, 0], [0, 0]]);
  for (const row of rows) {
    const { was, value } = column.of(row);
    chart.point(was, value, table.by.status.of(row).tone, row, table.weight(row));
    tally(moves, Math.sign(value - was), table.weight(row));
  }
  chart.drawPoints((row) => `${table.by.name.of(row).text}: ${column.of(row).was} → ${column.of(row).value}`);
  return { chart, text: [`${moves.get(1)} rose (above the line), ${moves.get(-1)} fell and ${moves.get(0)} stayed.`, root ? "Square-root scales." : "", rest] };
}

// spillPlot lists each name once, with its worst figure. AMD counts registers and NVIDIA
// bytes, so each has its own scale.
function spillPlot(table, filtered, search) {
  const { name, vgpr_spill: registers, spill_bytes: bytes, sgpr_spill: scalar } = table.by, rows = built(table, filtered);
  const spills = (column, row) => (exact(column, row) ?? column?.of(row).least) > 0;
  const lists = [registers, bytes].map((column) => ({ column, spilling: rows.filter((row) => spills(column, row)) })).filter((list) => list.spilling.length);
  const unknown = table.count(rows.filter((row) => [registers, bytes].every((column) => exact(column, row) === undefined && !spills(column, row))));
  const items = [], text = [];
  for (const { column, spilling } of lists) {
    const worst = new Map();
    for (const row of table.sort(spilling, { column, descending: true })) {
      if (worst.size < 8 / lists.length && !worst.has(name.of(row))) worst.set(name.of(row), row);
    }
    const most = highest(spilling, (row) => exact(column, row) ?? 0);
    for (const [{ text: title, symbol }, row] of worst) {
      const bar = html("div", { class: `bar ${table.by.status.of(row).tone ?? "plain"}` });
      bar.style.width = `${(100 * (exact(column, row) ?? 0)) / (most || 1)}%`;
      items.push(html("li", {}, html("button", { title, click: () => search(symbol) }, title), html("span", {}, figure(column.of(row)), column === bytes && " B"), bar));
    }
    const inexact = table.count(spilling.filter((row) => exact(column, row) === undefined)), sized = table.count(spilling) - inexact;
    text.push(sized && `${counted(sized, "kernels")}, with up to ${most} ${column.unit}.`);
    text.push(inexact && `${counted(inexact, "kernels")} ${inexact === 1 ? "spills" : "spill"} an amount that is not known exactly.`);
  }
  if (!rows.length) return { text: ["No kernels to draw."] };
  if (!lists.length) text.push(unknown ? "None of these is known to spill vector registers." : "None of these spills vector registers.");
  const scalars = table.count(rows.filter((row) => spills(scalar, row)));
  text.push(leftOut(unknown, "with no exact figure"), scalars && `The scalar spills of ${counted(scalars, "kernels")} are not drawn.`, table.leftOut);
  return { list: items.length ? html("ol", { class: "bars" }, items) : undefined, text };
}

// plots returns the element that holds them, and a function that draws them for some rows.
function plots(table, view, search) {
  let rows;
  const frames = [];
  const draw = (shown = rows) => {
    rows = shown;
    if (!node.open) return;
    metric.value = compared.some((column) => column.key === view.get("plot")) ? view.get("plot") : firstMetric;
    for (const { area, caption, plot } of frames) {
      const { chart, list, text } = plot(Math.max(area.clientWidth, 200));
      caption.textContent = text.filter(Boolean).join(" ");
      chart?.node.setAttribute("aria-label", caption.textContent);
      area.replaceChildren(chart?.node ?? list ?? "");
    }
  };
  const frame = (id, title, plot, control) => {
    const area = html("div"), caption = html("figcaption");
    frames.push({ area, caption, plot });
    return html("figure", { id, class: "card" }, html("div", { class: "title" }, html("h3", {}, title), control), area, caption);
  };

  const compared = table.withRole("figure").filter((column) => column.cells.some((cell) => cell.was !== undefined));
  const metric = html("select", { "aria-label": "Metric to compare", autocomplete: "off", change: () => view.set({ plot: metric.value }) }, compared.map((column) => html("option", {}, column.key)));
  const moved = (key) => table.by[key]?.cells.some((cell) => cell.was !== undefined && cell.was !== cell.value);
  const firstMetric = ["vgpr", "vgpr_count", ...compared.map((column) => column.key)].find(moved) ?? compared[0]?.key;

  // On a phone the plots start closed, or they would fill the screens between the search and its rows.
  const node = html("details", { class: "pictures", open: innerWidth > 600 ? "" : undefined }, html("summary", {}, "Plots"), html("div", { class: "plots" },
    frame("occupancy", "Registers and occupancy", (width) => occupancyPlot(table, rows, width)),
    compared.length > 0 && frame("before-after", "Before and after", (width) => beforeAfterPlot(table, rows, width, table.by[metric.value]), metric),
    frame("spillers", "Worst spillers", () => spillPlot(table, rows, search))));
  node.addEventListener("toggle", () => draw());
  addEventListener("resize", () => draw());
  return { node, draw };
}
