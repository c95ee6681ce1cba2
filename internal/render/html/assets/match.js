
// How a search matches a name.

const squeezed = (text) => text.toLowerCase().replaceAll(" ", "");

// A name may be pasted from the CSV or from a compiler's message: in quotes, and with its return type.
const asked = (search) => search.trim().replace(/^"(.*)"$/, "$1").replace(/^void\s+/, "");

function hasInOrder(text, parts) {
  let from = 0;
  for (const part of parts) {
    const at = text.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return true;
}
