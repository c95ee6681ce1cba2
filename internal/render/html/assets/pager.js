
// A Pager turns to the first, the last, a neighbouring or any numbered page. Pages count from 0.

class Pager {
  constructor(onTurn) {
    const turn = (page) => {
      const within = Math.min(Math.max(page, 0), this.pages - 1);
      this.number.value = within + 1;
      if (within !== this.page) onTurn(within);
    };
    const button = (text, pageOf) => html("button", { class: text.toLowerCase(), click: () => turn(pageOf()) }, text);
    this.backward = [button("First", () => 0), button("Previous", () => this.page - 1)];
    this.forward = [button("Next", () => this.page + 1), button("Last", () => this.pages - 1)];
    this.number = html("input", { type: "number", min: 1, "aria-label": "Page", autocomplete: "off", change: () => turn((parseInt(this.number.value) || this.page + 1) - 1) });
    this.total = html("span");
    this.node = html("nav", { class: "pager", "aria-label": "Pages" }, this.backward, html("label", {}, this.number, this.total), this.forward);
  }

  show(page, pages) {
    Object.assign(this, { page, pages });
    Object.assign(this.number, { max: pages, value: page + 1 });
    this.total.textContent = ` of ${pages}`;
    // A button that is really disabled would drop the keyboard's focus.
    for (const button of this.backward) button.setAttribute("aria-disabled", page === 0);
    for (const button of this.forward) button.setAttribute("aria-disabled", page === pages - 1);
    this.node.hidden = pages === 1;
  }
}
