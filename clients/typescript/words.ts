// What every adapter tells the person, and what the person may type.

import type { Detection, Event } from "./protocol.ts";

export type Level = "info" | "warning" | "error";

export const COMMAND_WORDS = ["status", "allow", "on", "off", "reset"];
export const COMMAND_DESCRIPTION = "The loop guard: status, allow [--save], on, off, reset or key=value";
const TYPED_COMMAND = new RegExp(`^\\s*/?unstuck +(${COMMAND_WORDS.join("|")}|allow +--save)\\s*$`, "i");

/** The `/unstuck` line that a prompt such as "unstuck allow" stands for. */
export function commandIn(prompt: string): string | undefined {
  const words = TYPED_COMMAND.exec(prompt)?.[1];
  return words && `/unstuck ${words}`;
}

/** `command` is the name of our slash command, or false where nobody can type one. */
export function waysOn(command: string | false): string {
  return command
    ? `Give a new instruction, or type /${command} allow if the repeating is intended.`
    : "If the repeating is intended, add it to may_repeat in unstuck.toml.";
}

export function summaryOf({ reason, label }: Detection): string {
  return label ? `${reason} Repeated: \`${label}\`.` : reason;
}

export function stopText(detection: Detection, afterStop: string): string {
  return `Stopped the run. ${summaryOf(detection)} ${afterStop}`.trim();
}

export function describe(event: Event, afterStop = ""): [message: string, level: Level] | undefined {
  switch (event.type) {
    case "detected":
      return event.action === "notify" ? [summaryOf(event.detection), "warning"] : undefined;
    case "corrected":
      return [`Corrected a loop. ${summaryOf(event.detection)}`, "warning"];
    case "stopped":
      return [stopText(event.detection, afterStop), "error"];
    case "gave-up":
      return [event.reason, "warning"];
    case "rounds-stopped":
      return [`The loop has ended. ${event.reason}`, event.cause === "error" ? "error" : "info"];
    case "notice":
      return [event.message, "info"];
    default:
      return undefined;
  }
}
