// Turns the life of a Pi run into reports.

import { type AssistantMessage, isContextOverflow } from "@earendil-works/pi-ai";
import type {
  AfterProviderResponseEvent,
  ExtensionAPI,
  ExtensionContext,
  MessageEndEvent,
  TurnEndEvent,
  TurnEndEventResult,
} from "@earendil-works/pi-coding-agent";
import type { Channel, Prompt, RunEnd } from "../typescript/protocol.ts";
import type { Session } from "../typescript/session.ts";
import { type Interventions, OWN_MESSAGE } from "./interventions.ts";
import { reportOf, textOf } from "./messages.ts";
import { retriesAreOn, setRetryDecision } from "./retries.ts";
import { ROUND_MESSAGE, type Rounds } from "./rounds.ts";

const CHANNELS: Record<string, Channel> = {
  thinking_delta: "thinking",
  text_delta: "text",
  toolcall_delta: "tool_args",
};
const MAX_QUEUED_INJECTIONS = 32;

export interface Parts {
  session: Session;
  interventions: Interventions;
  rounds: Rounds;
  retries: boolean;
  isContinuation(text: string): boolean | undefined;
}

export class Reporter {
  /** From a run's start until its end has been reported. Pi calls itself idle somewhat sooner. */
  busy = false;
  private readonly pi: ExtensionAPI;
  private readonly ctx: ExtensionContext;
  private readonly parts: Parts;
  private injected: string[] = [];
  private prompted = false;
  private lastTurnAborted = false;
  private readonly callTimes = new Map<string, { start: number; duration_s?: number }>();
  private lastResponse: AssistantMessage | undefined;
  private http: AfterProviderResponseEvent | undefined;
  /** What the daemon said when told that the last response had failed. */
  private failure: "retrying" | "final" | undefined;

  constructor(pi: ExtensionAPI, ctx: ExtensionContext, parts: Parts) {
    this.pi = pi;
    this.ctx = ctx;
    this.parts = parts;
  }

  listen(): void {
    const { pi, parts } = this;
    pi.on("input", ({ source, text }) => {
      if (source === "extension") this.injected = [...this.injected, text].slice(-MAX_QUEUED_INJECTIONS);
    });
    pi.on("turn_start", () => {
      this.busy = true;
      this.http = this.failure = undefined;
      this.callTimes.clear();
      parts.session.beginResponse();
    });
    pi.on("after_provider_response", (event) => {
      this.http = event;
    });
    pi.on("message_update", ({ assistantMessageEvent: update }) => {
      const channel = CHANNELS[update.type];
      if (channel && "delta" in update) parts.session.delta(channel, update.delta);
    });
    pi.on("tool_execution_start", ({ toolCallId }) => {
      this.callTimes.set(toolCallId, { start: performance.now() });
    });
    pi.on("tool_execution_end", ({ toolCallId }) => {
      const times = this.callTimes.get(toolCallId);
      if (times) times.duration_s = (performance.now() - times.start) / 1000;
    });
    pi.on("message_end", (event) => this.messageEnded(event));
    pi.on("turn_end", (event) => this.turnEnded(event));
    pi.on("session_compact", () => parts.session.compacted());
    // Pi 0.87 does not say whether the run was aborted.
    pi.on("agent_settled", ({ aborted }) => this.settled(aborted ?? this.lastTurnAborted));
  }

  private async messageEnded({ message }: MessageEndEvent): Promise<undefined> {
    if (message.role === "assistant") {
      // A verdict on a response that the person has cut would start the run again.
      if (message.stopReason !== "aborted") await this.parts.session.endResponse();
    } else if (message.role === "user") {
      await this.prompt(this.attributed(textOf(message)), false);
    } else if (message.role === "custom") {
      // Another extension's message is a prompt only when it starts the run; otherwise it is context.
      const isRound = message.customType === ROUND_MESSAGE;
      if (isRound || message.customType === OWN_MESSAGE || !this.prompted) {
        await this.prompt({ text: textOf(message), origin: "host" }, isRound);
      }
    }
  }

  private attributed(text: string): Prompt {
    const position = this.injected.indexOf(text);
    if (position >= 0) {
      this.injected.splice(position, 1);
      return { text, origin: "host" };
    }
    this.discardInterventions();
    return { text, origin: "user", continuation: this.parts.isContinuation(text) };
  }

  private discardInterventions(): void {
    if (this.parts.interventions.discard()) void this.parts.session.correctionLost();
  }

  private async prompt(prompt: Prompt, isRound: boolean): Promise<void> {
    this.prompted = true;
    this.parts.rounds.prompted(isRound);
    await this.parts.session.prompt(prompt);
  }

  private async turnEnded(event: TurnEndEvent): Promise<TurnEndEventResult | undefined> {
    const { session, interventions } = this.parts;
    const { message, toolResults } = event;
    if (message.role !== "assistant") return undefined;
    this.lastResponse = message;
    this.lastTurnAborted = Boolean(this.ctx.signal?.aborted);
    const edits = interventions.contextEdits(event);
    if (event.outcome === "error") {
      await this.askAboutRetry(message);
    } else if (event.outcome === "completed" && !this.ctx.signal?.aborted) {
      // Here, unlike in `tool_result`, calls come in the model's order, with the refused and invalid ones.
      for (const call of message.content.filter((block) => block.type === "toolCall")) {
        const result = toolResults.find((each) => each.toolCallId === call.id);
        const duration_s = this.callTimes.get(call.id)?.duration_s;
        if (result) void session.toolResult({ ...reportOf(call, result), duration_s });
      }
      await Promise.all([session.endTurn(), session.refresh()]);
      interventions.turnEnded(toolResults.length > 0);
    }
    return edits.length > 0 ? { entries: [...event.entries, ...edits] } : undefined;
  }

  /** When Pi retries or compacts by its own rules, the daemon hears only how the whole run ended. */
  private async askAboutRetry(message: AssistantMessage): Promise<void> {
    const { session, retries, rounds } = this.parts;
    const settings = session.status?.settings;
    if (!retries || !settings?.retry || !retriesAreOn(this.pi, this.ctx)) return;
    if (this.ctx.signal?.aborted || isContextOverflow(message, this.ctx.model?.contextWindow)) return;
    for (const event of await session.endRun(this.failureOf(message))) {
      if (event.type === "retry") {
        this.failure = "retrying";
        setRetryDecision(message, { delayMs: event.delay_s * 1000, limit: settings.retry_max_failures });
      } else if (event.type === "gave-up") {
        this.failure = "final";
        setRetryDecision(message, "give-up");
        rounds.runEnded(undefined);
      }
    }
  }

  private failureOf({ errorMessage }: AssistantMessage): RunEnd {
    const error = errorMessage || "The request failed";
    if (!this.http || this.http.status < 400) return { error };
    const { headers, status } = this.http;
    const wait = ["retry-after-ms", "retry-after"].find((name) => headers[name]);
    return { error: wait ? `${error}\n${wait}: ${headers[wait]}` : error, status };
  }

  private async settled(aborted: boolean): Promise<void> {
    const { session, interventions, rounds } = this.parts;
    const summary = this.summary(aborted);
    if (summary.interrupted && !interventions.cutRun) this.discardInterventions();
    if (!interventions.cutRun) rounds.runEnded(summary.outcome);
    if (this.failure !== "final") {
      if (rounds.active) session.endRunUnawaited(summary);
      else await session.endRun(summary);
    }
    this.busy = this.prompted = interventions.cutRun = false;
    this.lastResponse = undefined;
    interventions.sendCorrection();
  }

  private summary(aborted: boolean): RunEnd {
    const response = this.lastResponse;
    // Esc during a retry's wait ends the run without calling it aborted.
    if (aborted || !response || response.stopReason === "aborted" || this.failure === "retrying") {
      return { interrupted: true };
    }
    return response.stopReason === "error" ? this.failureOf(response) : { outcome: textOf(response) };
  }
}
