// The evidence for each finding: the calls, replies or passage that repeated.

const ROWS_IN_VIEW = 5;

function drawPassage({ action, passage }) {
  const { channel, began, found, ended, length, bar, quote } = passage;
  const parts = bar.map((repeats) => make("i", { className: repeats ? "repeated" : "new" }));
  const cut = flag(action, action === "notify" ? "found" : "cut");
  parts.splice(Math.round((found / length) * bar.length), 0, cut);
  const after = length - ended > length / bar.length ? `ended at ${number(ended)} of ${number(length)}` : `ran on to the end, at ${number(length)}`;
  const marked = (pieces) => pieces.map(([text, repeats]) => (repeats ? make("mark", {}, text) : text));
  return [
    make("div", { className: "stream", ariaHidden: true }, parts),
    make("p", { className: "extent soft small" }, `In the ${channel}, it began at character ${number(began)}, was found at ${number(found)}, and ${after}. What repeats is marked.`),
    make("pre", { className: "passage" }, quote.flatMap(([folded, pieces]) => (folded ? fold("more of the text", () => marked(pieces)) : marked(pieces)))),
  ];
}

// Equal items make one row. The first of them stands for all.
function tally(items, keyOf) {
  const rows = new Map();
  for (const item of items) rows.set(keyOf(item), { item, times: 0, ...rows.get(keyOf(item)) }).get(keyOf(item)).times++;
  return [...rows.values()];
}

function drawRepeats(run, { onset, step }) {
  const steps = run.steps.slice(onset, step + 1);
  const calls = tally(steps.flatMap((each) => each.calls), (call) => `${call.key} ${call.resultKey}`);
  const words = steps.flatMap((each) => each.words).filter(({ what, text }) => text && what !== "tool arguments");
  const said = tally(words, ({ what, text }) => what + text).filter(({ item }) => !calls.length || item.what === "error");
  const row = (times, content) => make("li", {}, make("span", { className: "times" }, `${number(times)}×`), content);
  const rows = [
    ...said.map(({ item, times }) => ({ times, draw: () => row(times, make("pre", {}, make("b", {}, item.what), " ", bothEnds(item.text))) })),
    ...calls.map(({ item, times }, at) => ({ times, draw: () => row(times, drawCall(item, twinOf(item, calls.slice(0, at).map((each) => each.item)))) })),
  ];
  // What repeated most is in view, in the order in which it happened.
  const inView = new Set(rows.toSorted((a, b) => b.times - a.times).slice(0, ROWS_IN_VIEW));
  const list = make("ul", { className: "excerpt" }, rows.filter((each) => inView.has(each)).map((each) => each.draw()));
  if (rows.length === inView.size) return [list];
  const all = make("button", { className: "plain", type: "button" }, `Show all ${number(rows.length)}`);
  all.onclick = () => {
    list.replaceChildren(...rows.map((each) => each.draw()));
    Object.assign(list, { tabIndex: -1 }).focus({ preventScroll: true });
    all.remove();
  };
  return [list, all];
}

function drawFindings(run) {
  const drawn = run.findings.map((finding, index) => {
    const place = finding.passage ? `In step ${number(finding.step)}` : `Steps ${number(finding.onset)} to ${number(finding.step)}`;
    const summary = make("summary", {}, flag(finding.action, finding.actionName),
      make("span", {}, finding.reason, " ", make("span", { className: "place soft small" }, `${place}; ${finding.waste}.`)));
    const meaning = document.querySelector(`#rule-${CSS.escape(finding.kind)} .meaning`).textContent;
    const rule = make("p", { className: "rule small" }, make("code", {}, finding.kind), ": ", make("span", { className: "soft" }, meaning));
    const details = make("details", { className: "finding", open: index === 0 || index === run.gravest }, summary, rule);
    const fill = () => details.open && details.children.length === 2 && details.append(...(finding.passage ? drawPassage(finding) : drawRepeats(run, finding)));
    details.ontoggle = fill;
    fill();
    return details;
  });
  return [...drawn, run.moreFindings && make("p", { className: "soft small" }, `And ${counted(run.moreFindings, "more detection")}.`)];
}
