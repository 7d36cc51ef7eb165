// A run's timeline, and the step that is open under it.

const NEAR = { before: 40, after: 60, shortestFold: 12, openedAtOnce: 500 };
const ALIKE = 0.6;
const CALLS_COMPARED = 24;
const STATES = { prompt: "prompt", new: "new", repeated: "repeated", other: "not judged" };

// What timeline.py packed.
async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (char) => char.charCodeAt(0));
  const data = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
  const text = (index) => data.texts[index];
  const steps = data.steps.map(([state, wasted, words, calls], step) => ({
    state,
    wasted,
    words: words.map(([what, index]) => ({ what, text: text(index) })),
    calls: calls.map(([name, args, result, failed]) => {
      return { step, name: text(name), args: text(args), result: text(result), failed, key: `${name} ${args}`, resultKey: result };
    }),
  }));
  return { ...data, steps, calls: steps.flatMap((step) => step.calls) };
}

const flag = (kind, text) => make("span", { className: `flag ${kind}` }, text);

// The earlier call that this one is most like, and among equals the latest.
function twinOf(call, earlier) {
  let [twin, best] = [undefined, ALIKE];
  for (const other of earlier.slice(-CALLS_COMPARED)) {
    const score = other.key === call.key ? 2 : other.name === call.name ? likeness(other.args, call.args) : 0;
    if (score >= best) [twin, best] = [other, score];
  }
  return twin;
}

function drawCall(call, twin) {
  const sameCall = twin?.key === call.key;
  const sameResult = twin?.resultKey === call.resultKey;
  const resultsAlike = twin && !sameResult && likeness(twin.result, call.result) >= ALIKE;
  const args = twin && !sameCall ? compared(twin.args, call.args) : bothEnds(call.args, 0.7);
  const result = resultsAlike ? compared(twin.result, call.result) : bothEnds(call.result || "(no output)");
  const outcome = sameResult ? "the same result" : resultsAlike ? "the result's differences marked" : "another result";
  const hidden = twin && !sameCall && twin.args === call.args;
  const note = sameCall ? "The same call as" : hidden ? "Differs only in text that is not shown from" : "Marked where it differs from";
  return make("div", { className: "call" },
    make("pre", { className: "args" }, make("b", {}, call.name), " ", args),
    make("pre", { className: `result${call.failed ? " failed" : ""}` }, result),
    twin && make("p", { className: "soft small" }, `${note} step ${twin.step}, with ${outcome}.`));
}

function titleOf({ words, calls }) {
  if (calls.length) return `Result of ${[...new Set(calls.map((call) => call.name))].join(", ").slice(0, 80)}`;
  return { prompt: "Prompt", unstuck: "unstuck's message", compaction: "Compaction", undefined: "Other message" }[words[0]?.what] ?? "Response";
}

function drawStep(run, index) {
  const step = run.steps[index];
  const calls = [...step.calls];
  // A response is shown with the results of all its calls, however the file spreads them over steps.
  if (!calls.length && step.words.some(({ what }) => what === "tool arguments")) {
    for (let next = index + 1; run.steps[next]?.calls.length && !run.steps[next].words.length; next++) calls.push(...run.steps[next].calls);
  }
  const words = step.words.filter(({ what, text }) => text && !(what === "tool arguments" && calls.length));
  return [
    ...words.map(({ what, text }) => make("div", { className: "said" }, make("p", { className: "soft small" }, what), make("pre", {}, bothEnds(text)))),
    ...calls.map((call) => drawCall(call, twinOf(call, run.calls.slice(0, run.calls.indexOf(call))))),
  ];
}

// The timeline is one stop for Tab. The arrow keys move along it, and the step in focus is spelled out below.
function drawTimeline(run) {
  const line = make("div", { className: "timeline", role: "toolbar", ariaLabel: "Steps. The arrow keys move between them." });
  const detail = make("section", { className: "detail", hidden: true, ariaLabel: "The open step" });
  const marks = run.findings.flatMap(({ onset, step }) => [onset, step]);
  const isNear = (index) => marks.some((mark) => index >= mark - NEAR.before && index <= mark + NEAR.after);

  function enter(button) {
    for (const other of line.querySelectorAll('[tabindex="0"]')) other.tabIndex = -1;
    button.tabIndex = 0;
  }

  function open(button, index) {
    line.querySelector(".current")?.classList.remove("current");
    button.classList.add("current");
    const close = make("button", { className: "plain", type: "button" }, "Close");
    close.onclick = () => {
      button.focus();
      button.classList.remove("current");
      detail.hidden = true;
    };
    detail.replaceChildren(make("header", {}, make("h3", {}, button.ariaLabel), close), ...drawStep(run, index));
    detail.hidden = false;
    detail.scrollTop = 0;
  }

  // The open step sticks to the foot of the window, so its button has to stay above it.
  function reveal(button) {
    button.style.scrollMarginBottom = `${detail.offsetHeight + 24}px`;
    button.scrollIntoView({ block: "nearest" });
  }

  function cell(index) {
    const step = run.steps[index];
    const label = `Step ${index} · ${titleOf(step)} · ${STATES[step.state]}`;
    const className = `step ${step.state}${step.wasted ? " wasted" : ""}`;
    const button = make("button", { className, type: "button", tabIndex: -1, ariaLabel: label, title: label });
    button.onfocus = () => {
      enter(button);
      // A pointer opens it with its click, since nothing may move between the press and the release.
      if (button.matches(":focus-visible")) button.onclick();
    };
    button.onclick = () => {
      open(button, index);
      reveal(button);
    };
    if (index === run.findings[0].step) button.tabIndex = 0;
    const began = run.findings[0].onset === index && flag("began", "began");
    const found = run.findings.filter((finding) => finding.step === index);
    return [began, button, ...found.map(({ action, actionName }) => flag(action, actionName))].filter(Boolean);
  }

  function stretch(from, to) {
    const indexes = Array.from({ length: to - from }, (_, offset) => from + offset);
    if (indexes.length < NEAR.shortestFold) return indexes.flatMap(cell);
    const repeated = indexes.filter((index) => run.steps[index].state === "repeated").length;
    const label = counted(indexes.length, "step") + (repeated ? `, ${number(repeated)} repeated` : "");
    const gap = make("button", { className: "gap", type: "button", tabIndex: -1, title: "Show these steps" }, label);
    gap.onfocus = () => enter(gap);
    gap.onclick = () => {
      const cells = indexes.slice(0, NEAR.openedAtOnce).flatMap(cell);
      gap.replaceWith(...cells, ...stretch(Math.min(from + NEAR.openedAtOnce, to), to));
      cells[0].focus({ preventScroll: true });
    };
    return [gap];
  }

  let from = 0;
  for (let index = 0; index < run.steps.length; index++) {
    if (!isNear(index)) continue;
    line.append(...stretch(from, index), ...cell(index));
    from = index + 1;
  }
  line.append(...stretch(from, run.steps.length));
  line.onkeydown = (event) => moveFocus(event, [...line.querySelectorAll("button")], "ArrowLeft", "ArrowRight");

  const key = (className, text) => make("li", {}, make("i", { className: `step ${className}` }), text);
  const legend = make("ul", { className: "legend", ariaLabel: "Legend" },
    key("prompt", "prompt"), key("new", "new"), key("repeated", "repeated"), key("wasted", "counted as waste"));
  return make("div", { className: "steps" }, legend, line, detail);
}

function moveFocus(event, items, back, forth) {
  const at = items.indexOf(event.target);
  const to = { [back]: at - 1, [forth]: at + 1, Home: 0, End: items.length - 1 }[event.key];
  if (at < 0 || to === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  items[to]?.focus();
}
