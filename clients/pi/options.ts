// The factory's options, checked when it is called.

import { spawnSync } from "node:child_process";
import { type Command, DEFAULT_COMMAND, isCommand } from "../typescript/pipe.ts";
import { type Action, type Detection, decode, encode, type Settings } from "../typescript/protocol.ts";

export interface PolicyInput {
  detection: Detection;
  corrections: number;
  activeResponse: boolean;
  default: Action;
}

/** Invalid options throw. A function that returns `undefined` leaves the default; so does one that fails. */
export interface Options {
  enabled?: boolean;
  command?: string | false; // The name of /unstuck, or no such command. /loop stays.
  status?: string | false; // The key of the footer's text, or no such text.
  notify?: boolean; // Whether detections give a notice. In print mode a stop always does.
  detectors?: Settings; // Settings by name, and the GROUPS below. They win over the settings files.
  policy?: (input: PolicyInput) => Action | undefined; // Not asked about notices.
  message?: (detection: Detection) => string | undefined; // The correction.
  isContinuation?: (text: string) => boolean | undefined; // Whether the person's prompt keeps the epoch.
  daemon?: Command; // What starts the daemon.
}

export type CheckedOptions = Options &
  Required<Pick<Options, "command" | "status" | "notify" | "daemon">> & { settings: Settings };

type Rule = [expected: string, fits: (value: unknown) => boolean];

const BOOLEAN: Rule = ["true or false", (value) => typeof value === "boolean"];
const FUNCTION: Rule = ["a function", (value) => typeof value === "function"];
const RULES: Record<keyof Options, Rule> = {
  enabled: BOOLEAN,
  command: ['false, or a name of letters, digits, "-" and "_" other than "loop"', isCommandName],
  status: ["false or a key", (value) => value === false || (typeof value === "string" && /\S/.test(value))],
  notify: BOOLEAN,
  detectors: ["an object", isRecord],
  policy: FUNCTION,
  message: FUNCTION,
  isContinuation: FUNCTION,
  daemon: ["a list of a program and its arguments", isCommand],
};

// The groups that distributions know from the anti-repeat extension, as the daemon's rules and settings.
const GROUPS: Record<string, { rules: string[]; fields: Record<string, string> }> = {
  reasoning: {
    rules: ["period", "passage", "counter", "circling", "flood"],
    fields: { windowWords: "window_words", repeats: "repeats", matchedWindows: "matched_windows" },
  },
  outcomeCycle: {
    rules: ["outcome_cycle"],
    fields: { repeats: "outcome_repeats", maxLength: "outcome_cycle_max" },
  },
  repeatedError: { rules: ["repeated_run_error"], fields: { repeats: "run_error_repeats" } },
  similarActions: {
    rules: ["repeated_actions"],
    fields: { runs: "action_runs", similarity: "action_overlap" },
  },
};

export function checkOptions(options: Options): CheckedOptions {
  if (!isRecord(options as unknown)) refuse("the options must be an object");
  for (const [name, value] of Object.entries(options)) {
    const [expected, fits] = lookUp(RULES, name, "option");
    if (value !== undefined && !fits(value)) refuse(`${name} must be ${expected}`);
  }
  const { command = "unstuck", status = "unstuck", notify = true, daemon = DEFAULT_COMMAND } = options;
  const settings = Object.fromEntries(Object.entries(options.detectors ?? {}).flatMap(asSettings));
  if (Object.keys(settings).length > 0) checkWithDaemon(daemon, settings);
  if (options.enabled !== undefined) settings.enabled = options.enabled;
  return { ...options, command, status, notify, daemon, settings };
}

function asSettings([name, value]: [string, unknown]): [string, unknown][] {
  if (value === undefined) return [];
  if (!Object.hasOwn(GROUPS, name)) return [[name, value]];
  const { rules, fields } = lookUp(GROUPS, name, "group");
  if (value === false) return rules.map((rule) => [`detect_${rule}`, false]);
  if (!isRecord(value)) refuse(`detectors.${name} must be false or an object`);
  return Object.entries(value).map(([field, each]) => [lookUp(fields, field, `${name} field`), each]);
}

/** Only the daemon knows its settings. If it is missing, the session says so when it starts. */
function checkWithDaemon([program = "", ...args]: Command, settings: Settings): void {
  // JSON would turn these into null, which means "unset".
  const lost = Object.keys(settings).find((name) => /^(-?Infinity|NaN)$/.test(String(settings[name])));
  if (lost) refuse(`detectors: ${lost} must be a finite number`);
  const input = encode({ id: 1, method: "initialize", params: { settings } });
  const { stdout } = spawnSync(program, args, { input, timeout: 10_000, killSignal: "SIGKILL" });
  const { error } = decode(String(stdout));
  if (error) refuse(`detectors: ${error.message}`);
}

function lookUp<Value>(table: Record<string, Value>, name: string, what: string): Value {
  const value = Object.hasOwn(table, name) ? table[name] : undefined;
  return value ?? refuse(`unknown ${what} "${name}"; expected one of ${Object.keys(table).join(", ")}`);
}

function isCommandName(value: unknown): boolean {
  return value === false || (typeof value === "string" && /^\w[\w-]*$/.test(value) && value !== "loop");
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function refuse(reason: string): never {
  throw new TypeError(`unstuck: ${reason}`);
}
