// The options of the Pi extension's factory.

import assert from "node:assert/strict";
import { test } from "node:test";
import { checkOptions, type Options } from "../../clients/pi/options.ts";
import { daemonCommand } from "./sandbox.ts";

const daemon = daemonCommand(import.meta.dirname);

const INVALID: [object, RegExp][] = [
  [{ enabled: "yes" }, /enabled must be true or false/],
  [{ command: "/guard" }, /command must be/],
  [{ command: "loop" }, /command must be/],
  [{ command: true }, /command must be/],
  [{ status: " " }, /status must be/],
  [{ notify: null }, /notify must be/],
  [{ policy: "stop" }, /policy must be a function/],
  [{ message: "Stop" }, /message must be a function/],
  [{ isContinuation: /go/ }, /isContinuation must be a function/],
  [{ daemon: [] }, /daemon must be/],
  [{ toString: true }, /unknown option "toString"/],
  [{ detectors: [] }, /detectors must be an object/],
  [{ detectors: { reasoning: 3 } }, /detectors.reasoning must be false or an object/],
  [{ detectors: { reasoning: { words: 3 } } }, /unknown reasoning field "words"/],
  [{ detectors: { call_repeats: Number.NaN } }, /call_repeats must be a finite number/],
  [{ detectors: { detect_rereads: false } }, /did you mean detect_reread\?/],
];

for (const [options, reason] of INVALID) {
  test(`refused: ${JSON.stringify(options)}`, () => {
    assert.throws(() => checkOptions({ daemon, ...(options as Options) }), reason);
  });
}

test("every group names rules and settings that the daemon has", () => {
  const tuned = {
    reasoning: { windowWords: 50, repeats: 4, matchedWindows: 2 },
    outcomeCycle: { repeats: 5, maxLength: 2 },
    repeatedError: { repeats: 6 },
    similarActions: { runs: 7, similarity: 0.9 },
  };
  const off = Object.fromEntries(Object.keys(tuned).map((group) => [group, false]));
  assert.equal(checkOptions({ daemon, detectors: tuned }).settings.run_error_repeats, 6);
  assert.equal(checkOptions({ daemon, detectors: off }).settings.detect_repeated_run_error, false);
});

test("no options leave the settings files in force", () => {
  assert.deepEqual(checkOptions({ enabled: undefined }).settings, {});
});

test("a missing daemon does not stop Pi from loading", () => {
  const { settings } = checkOptions({ daemon: ["./no-such-program"], detectors: { call_repeats: 5 } });
  assert.deepEqual(settings, { call_repeats: 5 });
});
