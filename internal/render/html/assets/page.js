
// The page: its sections, and the keys and buttons that belong to none of them.

const sections = JSON.parse(document.getElementById("data").textContent).map((data) => new Section(new Table(data)));
const showAll = () => sections.forEach((section) => section.show());
document.querySelector("main").append(...sections.map((section) => section.node));
showAll();
addEventListener("popstate", showAll);

// With no findings, the rows are what a reader came for. The plots start closed if they would hide them.
if (!document.getElementById("findings")) sections[0]?.makeRoom();

// A link to a view opens at its table. After Back or a reload, the browser knows the place.
const addressedSection = () => sections.find((section) => section.view.isSet());
const scrollToView = () => addressedSection()?.node.scrollIntoView();
if (performance.getEntriesByType("navigation")[0]?.type === "navigate") scrollToView();

addEventListener("keydown", (event) => {
  const search = (event.target.closest?.("main > section:has(.tools)") ?? document).querySelector("[type=search]");
  if (event.key !== "/" || event.ctrlKey || event.metaKey || !search || event.target === search) return;
  event.preventDefault();
  search.select();
  search.focus();
});

// A finding's name, or a step of a plot, leads to its row, and takes the keyboard's focus along.
addEventListener("click", (event) => {
  const link = event.target.closest(".to-rows");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.getAttribute("href").slice(1));
  scrollToView();
  addressedSection()?.grid.focus(0);
});

// A CI server may serve the page over plain HTTP, where only the older command can copy.
for (const button of document.querySelectorAll(".copy")) button.hidden = false;
addEventListener("click", ({ target }) => {
  if (!target.matches(".copy")) return;
  getSelection().selectAllChildren(target.previousSibling);
  if (!document.execCommand("copy")) return;
  target.textContent = "Copied";
  setTimeout(() => { target.textContent = "Copy"; }, 5000);
});
