// A timeline is one stop for Tab. The arrow keys move along it, and the step in focus is spelled out below.
const isStep = (target) => target.matches?.(".timeline .step");

function show(step) {
  const timeline = step.parentElement;
  const detail = timeline.nextElementSibling;
  for (const other of timeline.querySelectorAll('.current, [tabindex="0"]')) {
    other.classList.remove("current");
    other.tabIndex = -1;
  }
  step.classList.add("current");
  step.tabIndex = 0;
  detail.firstElementChild.textContent = step.getAttribute("aria-label");
  detail.lastElementChild.textContent = step.dataset.detail;
  detail.hidden = false;
}

for (const type of ["focusin", "click"]) {
  addEventListener(type, ({ target }) => isStep(target) && show(target));
}

// Pointing must not move the page about, so it only gets a tooltip.
addEventListener("mouseover", ({ target }) => {
  if (isStep(target)) target.title = `${target.getAttribute("aria-label")}\n${target.dataset.detail}`;
});

addEventListener("keydown", (event) => {
  if (!isStep(event.target) || event.altKey || event.ctrlKey || event.metaKey) return;
  const steps = [...event.target.parentElement.querySelectorAll(".step")];
  const at = steps.indexOf(event.target);
  const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: steps.length - 1 }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  steps[to]?.focus();
});
