// Turns the life of one opencode session into reports. Each subagent has a session of its own.

import type { PluginInput } from "@opencode-ai/plugin";
import type { Part as PromptPart, UserMessage } from "@opencode-ai/sdk";
import type { Event, Part } from "@opencode-ai/sdk/v2";
import type { Daemon } from "../typescript/daemon.ts";
import { digestOf } from "../typescript/digest.ts";
import type { Channel, RunEnd } from "../typescript/protocol.ts";
import { Session } from "../typescript/session.ts";
import { describe } from "../typescript/words.ts";
import { tell } from "./display.ts";
import { type History, Interventions } from "./interventions.ts";

type ToolOutput = { output?: unknown; attachments?: { url: string }[]; metadata?: { exit?: unknown } };

export class Conversation {
  readonly session: Session;
  private readonly interventions: Interventions;
  // A delta does not say whether its part is thinking or text.
  private readonly channels = new Map<string, Channel>();
  private readonly reportedCalls = new Set<string>();
  private readonly callStarts = new Map<string, number>();
  private lastReport: Promise<unknown> = Promise.resolve();
  private summary: RunEnd = {};

  constructor(host: PluginInput, daemon: Daemon, id: string) {
    this.interventions = new Interventions(host, id);
    this.session = new Session(
      daemon,
      { host: "opencode", id, cwd: host.directory },
      {
        intervene: (verdict) => void daemon.shielded(() => this.interventions.begin(verdict)),
        event(event) {
          // The intervention shows a stop, since only it learns whether this is a subagent.
          const news = event.type !== "stopped" && describe(event);
          if (news) tell(host, ...news);
        },
      },
    );
  }

  get endedEarly(): string | undefined {
    return this.interventions.endedEarly;
  }

  async prompted(message: UserMessage, parts: PromptPart[]): Promise<void> {
    if (parts.every((part) => part.type === "text" && part.ignored)) return;
    const texts = parts.filter((part) => part.type === "text");
    const typed = texts.filter((part) => !part.synthetic);
    const injected = texts.length > 0 && typed.length === 0;
    const text = (injected ? texts : typed).map((part) => part.text).join("\n");
    this.interventions.prompted(message);
    await this.session.prompt({ text, origin: injected ? "host" : undefined });
  }

  follow(event: Event): void {
    if (event.type === "message.part.delta") {
      const channel = this.channels.get(event.properties.partID);
      if (channel) this.session.delta(channel, event.properties.delta);
    } else if (event.type === "message.part.updated") {
      this.partUpdated(event.properties.part);
    } else if (event.type === "session.compacted") {
      this.summary = {};
      this.lastReport = this.session.compacted();
    } else if (event.type === "session.error" && event.properties.error) {
      const { name, data } = event.properties.error;
      const { message = name, statusCode } = data as { message?: string; statusCode?: number };
      this.summary =
        name === "MessageAbortedError" ? { interrupted: true } : { error: message, status: statusCode };
    } else if (event.type === "session.status") {
      this.statusChanged(event.properties.status.type !== "idle");
    }
  }

  toolStarted(callId: string): void {
    this.callStarts.set(callId, performance.now());
  }

  /** opencode waits for this, so a correction is in place before it reads the history again. */
  async toolReturned(callId: string, tool: string, args: unknown, result?: ToolOutput): Promise<void> {
    // Other shapes, and calls that throw, are reported from their parts.
    if (typeof result?.output === "string") this.reportCall(callId, tool, args, result);
    await this.settled();
  }

  async beforeRequest(history: History): Promise<void> {
    await this.settled();
    this.interventions.edit(history);
  }

  async settled(): Promise<void> {
    await this.lastReport;
    await this.interventions.done();
  }

  close(): void {
    this.session.close();
  }

  private partUpdated(part: Part): void {
    if (part.type === "step-start") {
      this.channels.clear();
      this.reportedCalls.clear();
      this.interventions.responding(part.messageID);
      this.session.beginResponse();
    } else if (part.type === "reasoning" || part.type === "text") {
      this.channels.set(part.id, part.type === "text" ? "text" : "thinking");
    } else if (part.type === "step-finish") {
      void this.session.endResponse();
      this.lastReport = this.session.endTurn();
    } else if (part.type === "tool" && part.messageID === this.interventions.response) {
      const { callID, tool, state } = part;
      if (state.status === "completed") this.reportCall(callID, tool, state.input, state);
      if (state.status === "error" && !state.metadata?.interrupted) {
        this.reportCall(callID, tool, state.input, { output: state.error }, true);
      }
    }
  }

  private reportCall(callId: string, name: string, args: unknown, result: ToolOutput, threw = false): void {
    if (this.reportedCalls.has(callId)) return;
    this.reportedCalls.add(callId);
    void this.session.endResponse();
    const digest = digestOf(result.attachments?.map(({ url }) => url) ?? []);
    const start = this.callStarts.get(callId);
    this.callStarts.delete(callId);
    const duration_s = start === undefined ? undefined : (performance.now() - start) / 1000;
    const facts = { error: threw || failed(name, result), digest, duration_s };
    this.lastReport = this.session.toolResult({ name, args, result: String(result.output), ...facts });
  }

  private statusChanged(running: boolean): void {
    const { interventions, session } = this;
    if (interventions.running && !running) {
      this.callStarts.clear();
      void session.endResponse();
      this.lastReport = session.endRun(interventions.cutRun ? { interrupted: true } : this.summary);
    }
    if (interventions.running !== running) this.summary = {};
    interventions.running = running;
  }
}

/** opencode calls a command "completed" whatever its exit code, and hands a malformed call to the tool `invalid`. */
function failed(tool: string, { metadata }: ToolOutput): boolean | undefined {
  if (!metadata || !("exit" in metadata)) return tool === "invalid";
  return typeof metadata.exit === "number" ? metadata.exit !== 0 : undefined;
}
