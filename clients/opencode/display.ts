// What the person sees: a toast in the terminal interface, and stderr everywhere else.

import { isMainThread } from "node:worker_threads";
import type { PluginInput } from "@opencode-ai/plugin";
import type { Level } from "../typescript/words.ts";

const TOAST_MS = 15_000;

/** `opencode run` ends the moment that its session is idle, and a cut makes it so. */
export const isSingleRun = isMainThread && process.argv.includes("run");

export function print(message: string): void {
  // The terminal interface runs plugins in a worker, whose output would tear the screen.
  if (isMainThread) console.error(`unstuck: ${message}`);
}

export function tell({ client }: PluginInput, message: string, variant: Level): void {
  print(message);
  client.tui.showToast({ body: { title: "unstuck", message, variant, duration: TOAST_MS } }).catch(() => {});
}
