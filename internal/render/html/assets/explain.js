
// The search of explain's page. It keeps the families in which some kernel has each word.

const search = document.querySelector("[type=search]");
const kernelOf = (node) => ({ node, names: squeezed(node.dataset.search) });
const families = Array.from(document.querySelectorAll("#ranking a"), (link) => {
  const account = document.getElementById(link.hash.slice(1));
  return { link, lead: kernelOf(account), others: Array.from(account.querySelectorAll("[data-search]"), kernelOf) };
});

function show() {
  const words = asked(search.value).toLowerCase().split(/\s+/).filter(Boolean);
  const matches = ({ names }) => words.every((word) => hasInOrder(names, word.split("*")));
  let count = 0;
  for (const { link, lead, others } of families) {
    for (const other of others) other.node.hidden = !matches(other);
    const found = others.filter(({ node }) => !node.hidden).length + Number(matches(lead));
    link.closest("tr").hidden = lead.node.hidden = found === 0;
    if (others.length) lead.node.querySelector("details").open = !matches(lead);
    count += found;
  }
  document.querySelector("output").textContent = count ? counted(count, "kernels") : "None on this page. spillstat explain INPUT KERNEL tells of any kernel.";
}

if (search) {
  search.parentNode.hidden = false;
  search.addEventListener("input", show);
  search.addEventListener("keydown", ({ key }) => {
    if (key === "Enter") families.find(({ lead }) => !lead.node.hidden)?.link.click();
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target === search) return;
    event.preventDefault();
    search.select();
    search.focus();
  });
  show();
}
