// Sorting, search and filters. The rows come sorted by waste, and each list is one stop for Tab.

const filters = document.getElementById("filters");
const flaggedRows = [...document.querySelectorAll("#flagged > li")];
const cleanRows = [...document.querySelectorAll("#clean > li")];
const linksIn = (list) => [...(list?.querySelectorAll(":scope > li:not([hidden]) > a") ?? [])];

function matches(row, { search, outcome = "", rule = "", host }) {
  row.words ??= `${row.textContent} ${row.dataset.file} ${row.dataset.result ?? ""} ${row.dataset.found ?? ""}`.toLowerCase();
  // An action and a rule must hold of the same finding.
  const found = (row.dataset.found ?? "").split(" ").some((each) => each.startsWith(outcome) && (!rule || each.endsWith(`:${rule}`)));
  return found && (!host || row.dataset.host === host) && search.toLowerCase().split(/\s+/).every((word) => row.words.includes(word));
}

function stopAt(link) {
  for (const other of link.closest("ol").querySelectorAll('[tabindex="0"]')) other.tabIndex = -1;
  link.tabIndex = 0;
}

function applyFilters({ target }) {
  const chosen = Object.fromEntries(new FormData(filters));
  for (const row of [...flaggedRows, ...cleanRows]) row.hidden = !matches(row, chosen);
  const list = document.getElementById("flagged");
  if (target.name === "order") list.append(...flaggedRows.toSorted((a, b) => b.dataset[chosen.order] - a.dataset[chosen.order]));
  for (const each of document.querySelectorAll(".rows")) if (linksIn(each).length) stopAt(linksIn(each)[0]);
  if (!list) return;
  const [shown, all] = [linksIn(list).length, counted(flaggedRows.length, "flagged run")];
  document.getElementById("count").textContent = shown === flaggedRows.length ? all : `${number(shown)} of ${all}`;
  list.hidden = !shown;
  list.parentElement.scrollTop = 0;
}

filters?.addEventListener("input", applyFilters);
filters?.addEventListener("submit", (event) => event.preventDefault());
for (const list of document.querySelectorAll(".rows")) {
  linksIn(list).forEach((link, index) => (link.tabIndex = index ? -1 : 0));
  list.addEventListener("focusin", ({ target }) => stopAt(target));
  list.addEventListener("keydown", (event) => moveFocus(event, linksIn(list), "ArrowUp", "ArrowDown"));
}
