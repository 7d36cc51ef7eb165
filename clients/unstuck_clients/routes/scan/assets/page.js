// The address names the open run. Beside the list where there is room, and else in its place.

const pane = document.getElementById("run");
const rowOf = new Map([...flaggedRows, ...cleanRows].map((row) => [row.dataset.run, row]));
const wholePage = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
let openRow;

function drawHeading(row) {
  const link = (href, text) => make("a", { href }, text);
  const links = linksIn(row?.parentElement);
  const at = links.indexOf(row?.firstElementChild);
  const beside = (offset, text) => at >= 0 && links[at + offset] && link(links[at + offset].hash, text);
  const bar = make("nav", { className: "small", ariaLabel: "This run" }, link("#runs", "← All runs"),
    row && link(`#${row.dataset.run}`, "Link to this run"), beside(-1, "Previous"), beside(1, "Next"));
  if (!row) return [bar, make("h2", {}, "That run is not on this page"), make("p", { className: "soft" }, "Its file was not in this scan, or the page had no room for it.")];
  const { file, length, waste, guarded } = row.dataset;
  const origin = row.querySelector(".origin").textContent;
  return [
    bar,
    make("h2", {}, make("bdi", {}, row.querySelector(".task").textContent)),
    make("p", { className: "soft small" }, origin, " · ", make("bdi", {}, file)),
    make("p", { className: "total" }, waste ? `Of ${counted(+length, "step")}: ${waste}.` : `Nothing was flagged in its ${counted(+length, "step")}.`),
    guarded && make("p", { className: "guarded soft small" }, guarded),
  ];
}

async function openRun(name) {
  const row = rowOf.get(name);
  openRow?.firstElementChild.removeAttribute("aria-current");
  openRow = row;
  row?.firstElementChild.setAttribute("aria-current", "true");
  // A timeline is whole once something follows it.
  if (!document.getElementById(`packed-${name}`)?.nextElementSibling) await wholePage;
  const packed = document.getElementById(`packed-${name}`);
  const run = packed && (await unpack(packed.textContent));
  if (openRow !== row) return;
  pane.replaceChildren(...[...drawHeading(row), ...(run ? [drawTimeline(run), ...drawFindings(run)] : [])].filter(Boolean));
  pane.dataset.run = name;
  pane.hidden = false;
}

function revealRow() {
  const link = openRow && !openRow.hidden ? openRow.firstElementChild : filters.elements.search;
  link.closest("details")?.setAttribute("open", "");
  return link;
}

async function follow(event) {
  const name = location.hash.slice(1);
  const wasReading = document.body.classList.contains("reading");
  if (document.body.classList.toggle("reading", name.startsWith("run-"))) {
    await openRun(name);
    if (!event) revealRow().scrollIntoView({ block: "nearest" });
    pane.focus({ preventScroll: true });
    const { top } = pane.getBoundingClientRect();
    if (top < 0 || top > innerHeight / 2) pane.scrollIntoView();
  } else if (event && (name === "runs" || (wasReading && !name))) {
    revealRow().focus();
  } else if (!event && flaggedRows.length) {
    await openRun(flaggedRows[0].dataset.run);
  }
}

if (pane) {
  addEventListener("hashchange", follow);
  // A link to where we already are changes no address.
  addEventListener("click", (event) => {
    if (event.target.closest("a")?.hash !== location.hash || !/^#run/.test(location.hash)) return;
    event.preventDefault();
    follow(event);
  });
  pane.addEventListener("keydown", ({ key }) => key === "Escape" && pane.querySelector('a[href="#runs"]').click());
  follow();
}
