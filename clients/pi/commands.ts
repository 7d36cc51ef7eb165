// The slash commands. The daemon parses them.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Session } from "../typescript/session.ts";
import { COMMAND_DESCRIPTION, COMMAND_WORDS, commandIn } from "../typescript/words.ts";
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
    const [reply, failed] = await session.command(line);
    const renamed = line.startsWith("/unstuck") ? reply.replaceAll("/unstuck ", `/${name} `) : reply;
    if (failed) display.fail(renamed);
    else display.tell(renamed, "info");
  }

  if (name) {
    pi.registerCommand(name, {
      description: COMMAND_DESCRIPTION,
      getArgumentCompletions: completing(COMMAND_WORDS),
      handler: (args) => run(`/unstuck ${args}`),
    });
    pi.on("input", async ({ source, text }) => {
      const line = source !== "extension" && commandIn(text);
      if (!line) return undefined;
      await run(line);
      return { action: "handled" };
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
