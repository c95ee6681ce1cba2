
// The address holds all that the controls say, so that a view can be sent and Back undoes a
// step. A control only changes the address, and the page is drawn from that.

const addressed = () => new URLSearchParams(location.hash.slice(1));

// go makes a new step of the browser's history, or amends the last one.
function go(fragment, amend, state = null) {
  history[amend ? "replaceState" : "pushState"](state, "", `#${fragment}`);
  dispatchEvent(new Event("popstate"));
}

// A View is the part of the address that belongs to one table.
class View {
  constructor(id) {
    this.prefix = id === "kernels" ? "" : `${id}.`;
  }

  get(key) {
    return addressed().get(this.prefix + key) ?? "";
  }

  // isSet reports whether the address says anything of this table.
  isSet() {
    return [...addressed().keys()].some((key) => key.slice(0, key.indexOf(".") + 1) === this.prefix);
  }

  // set removes the keys whose value is empty. The letters of one search make one step.
  set(changes, isTyped) {
    const all = addressed(), before = String(all);
    for (const [key, value] of Object.entries(changes)) {
      if (value) all.set(this.prefix + key, value);
      else all.delete(this.prefix + key);
    }
    if (String(all) === before) return;
    const state = isTyped ? `typing in ${this.prefix}` : null;
    go(all, isTyped && history.state === state, state);
  }
}
