// The slash commands. The daemon parses them.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Session } from "../typescript/session.ts";
import type { Display } from "./display.ts";
import type { Rounds } from "./rounds.ts";

export function registerCommands(
  pi: ExtensionAPI,
  name: string | false,
  session: Session,
  display: Display,
  rounds: Rounds,
): void {
  async function run(line: string): Promise<void> {
    const { result, error } = await session.command(line);
    const reply = result?.message ?? error?.message ?? "The daemon is not answering; run `unstuck doctor`.";
    const renamed = line.startsWith("/unstuck") ? reply.replaceAll("/unstuck ", `/${name} `) : reply;
    if (result) display.tell(renamed, "info");
    else display.fail(renamed);
  }

  if (name) {
    pi.registerCommand(name, {
      description: "The loop guard: status, on, off, reset or key=value",
      getArgumentCompletions: completing(["status", "on", "off", "reset"]),
      handler: (args) => run(`/unstuck ${args}`),
    });
  }
  pi.registerCommand("loop", {
    description: "Repeat a prompt in rounds: [30s|5m|1h] <text>, or stop",
    async handler(args, ctx) {
      await run(`/loop ${args}`);
      if (!ctx.hasUI) await rounds.untilEnded(ctx);
    },
  });
}

function completing(words: string[]): (prefix: string) => { value: string; label: string }[] {
  return (prefix) =>
    words
      .filter((word) => word.startsWith(prefix) && word !== prefix)
      .map((value) => ({ value, label: value }));
}
