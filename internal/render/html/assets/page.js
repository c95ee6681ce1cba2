
// The page: its sections, and the keys and buttons that belong to none of them.

const sections = JSON.parse(document.getElementById("data").textContent).map((data) => new Section(new Table(data)));
const showAll = () => sections.forEach((section) => section.show());
document.querySelector("main").append(...sections.map((section) => section.node));
showAll();
addEventListener("popstate", showAll);

// A link to a view opens at its table. After Back or a reload, the browser knows the place.
const scrollToView = () => sections.find((section) => section.view.isSet())?.node.scrollIntoView();
if (performance.getEntriesByType("navigation")[0]?.type === "navigate") scrollToView();

addEventListener("keydown", (event) => {
  const search = (event.target.closest?.("main > section:has(.tools)") ?? document).querySelector("[type=search]");
  if (event.key !== "/" || event.ctrlKey || event.metaKey || !search || event.target === search) return;
  event.preventDefault();
  search.select();
  search.focus();
});

// A finding's name leads to its row.
for (const link of document.querySelectorAll("#findings a")) {
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(link.hash.slice(1));
    scrollToView();
  });
}

// A CI server may serve the page over plain HTTP, where only the older command can copy.
for (const button of document.querySelectorAll(".copy")) button.hidden = false;
addEventListener("click", ({ target }) => {
  if (!target.matches(".copy")) return;
  getSelection().selectAllChildren(target.previousSibling);
  if (!document.execCommand("copy")) return;
  target.textContent = "Copied";
  setTimeout(() => { target.textContent = "Copy"; }, 5000);
});
