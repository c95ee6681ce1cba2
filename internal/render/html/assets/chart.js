
// A Chart is a pair of axes from 0. Points that fall together become one larger mark, so
// the number of elements depends on its size and not on the number of kernels.

const toneOrder = ["plain", "notable", "good", "doubt", "bad"]; // later ones are drawn on top

class Chart {
  // An axis is {label, most}, and optionally ticks, or root for a square-root scale.
  constructor(width, across, up) {
    const height = 210, left = 20 + 7 * String(up.most).length + 8, right = width - 16, top = 10, bottom = height - 34;
    const share = (axis, value) => (value / Math.max(axis.most, 1)) ** (axis.root ? 0.5 : 1);
    this.x = (value) => left + share(across, value) * (right - left);
    this.y = (value) => bottom - share(up, value) * (bottom - top);
    this.marks = new Map();
    this.node = svg("svg", { width, height, role: "img" },
      ticks(across, this.x, 12 + 6 * String(across.most).length).flatMap((tick) => [
        svg("line", { class: "rule", x1: this.x(tick), x2: this.x(tick), y1: top, y2: bottom }),
        svg("text", { x: this.x(tick), y: bottom + 15, "text-anchor": "middle" }, tick),
      ]),
      ticks(up, this.y, 14).flatMap((tick) => [
        svg("line", { class: "rule", x1: left, x2: right, y1: this.y(tick), y2: this.y(tick) }),
        svg("text", { x: left - 8, y: this.y(tick) + 4, "text-anchor": "end" }, tick),
      ]),
      svg("text", { x: (left + right) / 2, y: height - 3, "text-anchor": "middle" }, across.label),
      svg("text", { transform: `translate(10 ${(top + bottom) / 2}) rotate(-90)`, "text-anchor": "middle" }, up.label));
  }

  line(points) {
    this.node.append(svg("polyline", { class: "guide", points: points.map(([x, y]) => `${this.x(x)},${this.y(y)}`).join(" ") }));
  }

  bar(from, to, height, title) {
    const y = Math.min(this.y(height), this.y(0) - 1), width = Math.max(this.x(to) - this.x(from) - 1, 1);
    this.node.append(svg("rect", { class: "mark notable", x: this.x(from), y, width, height: this.y(0) - y }, svg("title", {}, title)));
  }

  point(x, y, tone, row, count) {
    const rank = toneOrder.indexOf(tone), key = ((this.x(x) >> 2) * 1024 + (this.y(y) >> 2)) * toneOrder.length + rank;
    if (!this.marks.has(key)) this.marks.set(key, { x, y, rank, row, count: 0 });
    this.marks.get(key).count += count;
  }

  // drawPoints names each mark by describe(row), for the first row that fell in it.
  drawPoints(describe) {
    for (const { x, y, rank, row, count } of [...this.marks.values()].sort((a, b) => a.rank - b.rank)) {
      const title = describe(row) + (count > 1 ? `, and ${count - 1} more` : "");
      const shape = { class: `mark ${toneOrder[rank]}`, cx: this.x(x), cy: this.y(y), r: Math.min(3 + Math.log10(count) * 1.3, 7) };
      this.node.append(svg("circle", shape, svg("title", {}, title)));
    }
  }
}

// ticks returns round values, from the top, that are at least room pixels apart.
function ticks(axis, place, room) {
  let values = axis.ticks;
  if (!values) {
    const round = [1, 2, 5].flatMap((digit) => Array.from({ length: 10 }, (_, power) => digit * 10 ** power)).sort((a, b) => a - b);
    const step = round.find((n) => n * 6 >= axis.most);
    values = axis.root ? round : Array.from({ length: 6 }, (_, i) => (i + 1) * step);
  }
  const kept = [0];
  for (const value of values.filter((n) => n <= axis.most).reverse()) {
    if (kept.every((other) => Math.abs(place(other) - place(value)) >= room)) kept.push(value);
  }
  return kept;
}
