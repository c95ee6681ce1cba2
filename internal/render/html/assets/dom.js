"use strict";

// Elements are built from nodes and strings, never from markup, so that a name stays text.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// counted takes the noun in the plural.
const counted = (n, noun) => `${n} ${n === 1 ? noun.slice(0, -1) : noun}`;

// tally adds to the entry of a map, and returns the map.
const tally = (map, key, n) => map.set(key, (map.get(key) ?? 0) + n);
