// The opencode plugin. `createUnstuck` and its option type are public; the other files are not.

import type { Hooks, Plugin, PluginInput } from "@opencode-ai/plugin";
import type { Event } from "@opencode-ai/sdk/v2";
import { Daemon } from "../typescript/daemon.ts";
import { type Command, DEFAULT_COMMAND, isCommand } from "../typescript/pipe.ts";
import { Conversation } from "./conversation.ts";
import { tell } from "./display.ts";
import type { History } from "./interventions.ts";

export interface Options {
  daemon?: Command;
}

// The user's and the project's settings may each load a copy. opencode gives both the same client.
const GUARDED = Symbol.for("unstuck.opencode.guarded");

export function createUnstuck({ daemon = DEFAULT_COMMAND }: Options = {}): Plugin {
  if (!isCommand(daemon))
    throw new TypeError("unstuck: daemon must be a list of a program and its arguments");
  return async (host) => {
    // Under `unstuck acp`, the proxy guards this agent already.
    if (process.env.UNSTUCK_SUPERVISED === "1" || GUARDED in host.client) return {};
    Object.assign(host.client, { [GUARDED]: true });
    return hooks(host, new Daemon({ command: daemon, warn: (message) => tell(host, message, "warning") }));
  };
}

function hooks(host: PluginInput, daemon: Daemon): Hooks {
  const conversations = new Map<string | undefined, Conversation>();

  /** A hook that throws fails the agent's turn. */
  function failingOpen<Args extends unknown[]>(hook: (...args: Args) => Promise<void> | undefined) {
    return (...args: Args): Promise<void> => daemon.shielded(() => hook(...args));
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
    "chat.message": failingOpen(({ sessionID }, { message, parts }) => {
      const conversation = conversations.get(sessionID) ?? new Conversation(host, daemon, sessionID);
      conversations.set(sessionID, conversation);
      return conversation.prompted(message, parts);
    }),
    event: failingOpen((input) => {
      // The plugin's own types lack the delta event.
      const event = input.event as Event;
      const id = "sessionID" in event.properties ? String(event.properties.sessionID) : undefined;
      conversations.get(id)?.follow(event);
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
