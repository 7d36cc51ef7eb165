// The opencode plugin. `createUnstuck` and its option type are public; the other files are not.

import { setTimeout } from "node:timers/promises";
import type { Hooks, Plugin, PluginInput } from "@opencode-ai/plugin";
import type { Event } from "@opencode-ai/sdk/v2";
import { Daemon } from "../typescript/daemon.ts";
import { type Command, DEFAULT_COMMAND, isCommand, linkTo } from "../typescript/pipe.ts";
import { COMMAND_DESCRIPTION, commandIn } from "../typescript/words.ts";
import { Conversation } from "./conversation.ts";
import { isSingleRun, tell } from "./display.ts";
import type { History } from "./interventions.ts";

export interface Options {
  daemon?: Command;
}

// The user's and the project's settings may each load a copy. opencode gives both the same client.
const GUARDED = Symbol.for("unstuck.opencode.guarded");
const COMMAND = "unstuck";
// opencode shows a toast of its own for a prompt that was withheld, and ours has to replace it.
const AFTER_OWN_TOAST_MS = 300;

export function createUnstuck({ daemon = DEFAULT_COMMAND }: Options = {}): Plugin {
  if (!isCommand(daemon))
    throw new TypeError("unstuck: daemon must be a list of a program and its arguments");
  return async (host) => {
    // Under `unstuck acp`, the proxy guards this agent already.
    if (process.env.UNSTUCK_SUPERVISED === "1" || GUARDED in host.client) return {};
    Object.assign(host.client, { [GUARDED]: true });
    return hooks(
      host,
      new Daemon({ link: linkTo(daemon), warn: (message) => tell(host, message, "warning") }),
    );
  };
}

function hooks(host: PluginInput, daemon: Daemon): Hooks {
  const conversations = new Map<string | undefined, Conversation>();

  /** A hook that throws fails the agent's turn. */
  function failingOpen<Args extends unknown[]>(hook: (...args: Args) => Promise<void> | undefined) {
    return (...args: Args): Promise<void> => daemon.shielded(() => hook(...args));
  }

  function conversationOf(id: string): Conversation {
    const conversation = conversations.get(id) ?? new Conversation(host, daemon, id);
    conversations.set(id, conversation);
    return conversation;
  }

  /** Only an error keeps what the person typed from the model. */
  async function answer(id: string, line: string): Promise<never> {
    const [reply, failed] = await conversationOf(id).session.command(line);
    const show = (): void => tell(host, reply, failed ? "error" : "info");
    if (isSingleRun) show();
    else void daemon.shielded(() => setTimeout(AFTER_OWN_TOAST_MS).then(show));
    throw new Error("unstuck has answered this, so the model does not get it.");
  }

  /** Of a subagent that was aborted, opencode tells its caller only "Task cancelled". */
  function explainCancelledTasks(history: History): void {
    for (const part of history.flatMap(({ parts }) => parts)) {
      if (part.type !== "tool" || part.state.status !== "error") continue;
      const reason = conversations.get(String(part.state.metadata?.sessionId))?.endedEarly;
      if (reason) part.state = { ...part.state, error: `[unstuck] This subagent did not finish. ${reason}` };
    }
  }

  return {
    config: failingOpen(async (config) => {
      const command = { template: "unstuck $ARGUMENTS", description: COMMAND_DESCRIPTION };
      config.command = { ...config.command, [COMMAND]: command };
    }),
    async "command.execute.before"({ command, sessionID, arguments: words }) {
      if (command === COMMAND) await answer(sessionID, `/unstuck ${words}`);
    },
    async "chat.message"({ sessionID }, { message, parts }) {
      const typed = parts.flatMap((part) => (part.type === "text" && !part.synthetic ? [part.text] : []));
      const line = commandIn(typed.join("\n"));
      if (line) await answer(sessionID, line);
      await daemon.shielded(() => conversationOf(sessionID).prompted(message, parts));
    },
    // `unstuck off` in a shell that opencode starts means this session.
    "shell.env": failingOpen(async ({ sessionID }, { env }) => {
      if (!sessionID) return;
      const { session } = conversationOf(sessionID);
      env.UNSTUCK_SESSION = session.name;
      if (!session.status) await session.configure();
    }),
    "tool.execute.before": failingOpen(async ({ sessionID, callID }) =>
      conversations.get(sessionID)?.toolStarted(callID),
    ),
    event: failingOpen((input) => {
      // The plugin's own types lack the delta event.
      const event = input.event as Event;
      const id = "sessionID" in event.properties ? String(event.properties.sessionID) : undefined;
      conversations.get(id)?.follow(event);
      if (event.type === "session.created") {
        const { info } = event.properties;
        conversations.get(info.parentID)?.session.adopt(conversationOf(info.id).session);
      }
      if (event.type === "session.deleted") {
        conversations.get(id)?.close();
        conversations.delete(id);
      }
      return undefined;
    }),
    "tool.execute.after": failingOpen(({ tool, sessionID, callID, args }, result) =>
      conversations.get(sessionID)?.toolReturned(callID, tool, args, result),
    ),
    "experimental.chat.messages.transform": failingOpen((_input, { messages }) => {
      explainCancelledTasks(messages);
      return conversations.get(messages[0]?.info.sessionID)?.beforeRequest(messages);
    }),
    dispose: failingOpen(async () => {
      await Promise.all([...conversations.values()].map((conversation) => conversation.settled()));
      daemon.close();
    }),
  };
}
