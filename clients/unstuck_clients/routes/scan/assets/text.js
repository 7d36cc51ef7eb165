"use strict";
// Quoting: long texts with both their ends in view, and two texts with their differences marked.

const SHORT = { chars: 700, lines: 9 };
const MOST_WORDS_COMPARED = 2000;

// Strings become text nodes, so nothing from a transcript is ever parsed as HTML.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

const number = (value) => value.toLocaleString("en");
const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

function fold(label, content) {
  const button = make("button", { className: "fold", type: "button" }, label);
  button.onclick = () => {
    const opened = make("span", { tabIndex: -1 }, content());
    button.replaceWith(opened);
    opened.focus({ preventScroll: true });
  };
  return button;
}

// `room` scales how much of each end stays in view.
function bothEnds(text, room = 1) {
  const [chars, lines] = [Math.round((SHORT.chars * room) / 2), Math.ceil((SHORT.lines * room) / 2)];
  const head = text.slice(0, chars).split("\n").slice(0, lines).join("\n").replace(/[\ud800-\udbff]$/, "");
  const tail = text.slice(-chars).split("\n").slice(-lines).join("\n").replace(/^[\udc00-\udfff]/, "");
  const middle = text.slice(head.length, text.length - tail.length);
  if (head.length + tail.length + 80 >= text.length) return [text];
  // Where whole lines are folded, the fold gets a line of its own.
  const [above, below] = [middle[0], middle.at(-1)].map((char) => (char === "\n" ? char : ""));
  const folded = middle.slice(above.length, middle.length - below.length);
  return [head + above, fold(`${number(folded.length)} more characters`, () => folded), below + tail];
}

// The page's own note on a cut is one word, so that its count is not marked digit by digit.
const wordsIn = (text) => text.match(/\[[\d,]+ characters are not on this page\]|[\p{L}\p{N}_]+|\s+|[^]/gu) ?? [];

// The share of their words that two texts have in common.
function likeness(one, other) {
  const [a, b] = [one, other].map((text) => new Set(text.match(/[\p{L}\p{N}]+/gu)));
  return (2 * [...a].filter((word) => b.has(word)).length) / (a.size + b.size || 1);
}

// [tag, text] pairs, where the tag is "del", "ins" or "" for what the two share.
function differences(before, after) {
  const [a, b] = [wordsIn(before), wordsIn(after)];
  let [start, end] = [0, 0];
  while (start < a.length && a[start] === b[start]) start++;
  while (end < Math.min(a.length, b.length) - start && a.at(-1 - end) === b.at(-1 - end)) end++;
  const parts = [["", a.slice(0, start).join("")]];
  const add = (tag, text) => (parts.at(-1)[0] === tag ? (parts.at(-1)[1] += text) : parts.push([tag, text]));
  const [x, y] = [a.slice(start, a.length - end), b.slice(start, b.length - end)];
  let [i, j] = [0, 0];
  if (x.length * y.length <= MOST_WORDS_COMPARED ** 2) {
    const common = Array.from({ length: x.length + 1 }, () => new Uint16Array(y.length + 1));
    for (let m = x.length - 1; m >= 0; m--) {
      for (let n = y.length - 1; n >= 0; n--) {
        common[m][n] = x[m] === y[n] ? common[m + 1][n + 1] + 1 : Math.max(common[m + 1][n], common[m][n + 1]);
      }
    }
    while (i < x.length && j < y.length) {
      if (x[i] === y[j]) add("", (j++, x[i++]));
      else if (common[i + 1][j] >= common[i][j + 1]) add("del", x[i++]);
      else add("ins", y[j++]);
    }
  }
  add("del", x.slice(i).join(""));
  add("ins", y.slice(j).join(""));
  add("", a.slice(a.length - end).join(""));
  return parts.filter(([, text]) => text);
}

function compared(before, after) {
  const parts = differences(before, after);
  const drawn = (some) => some.flatMap(([tag, text]) => (tag ? make(tag, {}, bothEnds(text, 0.5)) : bothEnds(text, 0.3)));
  if (parts.length <= 40) return drawn(parts);
  return [...drawn(parts.slice(0, 20)), fold("more differences", () => drawn(parts.slice(20, -10))), ...drawn(parts.slice(-10))];
}
