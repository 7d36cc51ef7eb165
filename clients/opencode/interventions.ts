// Carries out corrections and stops in one opencode session.

import { setTimeout } from "node:timers/promises";
import type { PluginInput } from "@opencode-ai/plugin";
import type { Message, Part, UserMessage } from "@opencode-ai/sdk";
import type { Intervention } from "../typescript/protocol.ts";
import { stopText, summaryOf, waysOn } from "../typescript/words.ts";
import { isSingleRun, print, tell } from "./display.ts";

export type History = { info: Message; parts: Part[] }[];

const MAX_LOOPED_RESPONSES = 64;
const PATIENCE_MS = 10_000;

export class Interventions {
  running = false;
  /** Whether the run under way was aborted from here. */
  cutRun = false;
  /** The id of the newest assistant message. */
  response: string | undefined;
  /** Why the last run was ended with nothing to follow it. */
  endedEarly: string | undefined;
  private readonly host: PluginInput;
  private readonly path: { id: string };
  private lastPrompt: UserMessage | undefined;
  private looped: string[] = [];
  private unseenCorrection: History[number] | undefined;
  private work: Promise<unknown> = Promise.resolve();

  constructor(host: PluginInput, id: string) {
    this.host = host;
    this.path = { id };
  }

  prompted(message: UserMessage): void {
    this.lastPrompt = message;
    this.endedEarly = undefined;
  }

  responding(messageId: string): void {
    this.response = messageId;
    this.cutRun = false;
  }

  begin(verdict: Intervention): Promise<void> {
    if (verdict.response !== null && this.response) {
      this.looped = [...this.looped, this.response].slice(-MAX_LOOPED_RESPONSES);
    }
    const work = this.work.then(() => this.carryOut(verdict));
    this.work = work.catch(() => {});
    return work;
  }

  /** The limit keeps a hook from waiting for ever on a request that opencode holds up for that hook. */
  async done(): Promise<void> {
    await Promise.race([this.work, setTimeout(PATIENCE_MS, undefined, { ref: false })]);
  }

  /**
   * Leaves looped responses out of a request, and adds a correction that was saved just too late for it.
   *
   * One whose calls were carried out stays whole: the model has to know of them, and providers refuse calls
   * that come back without their thinking.
   */
  edit(history: History): void {
    for (const [index, { info, parts }] of history.entries()) {
      if (this.looped.includes(info.id) && !parts.some(wasCarriedOut)) history[index] = { info, parts: [] };
    }
    const correction = this.unseenCorrection;
    this.unseenCorrection = undefined;
    if (correction && history.every(({ info }) => info.id < correction.info.id)) history.push(correction);
  }

  private async carryOut(verdict: Intervention): Promise<void> {
    const { session } = this.host.client;
    const { path } = this;
    if (verdict.type === "corrected" && this.running && !verdict.abort) {
      this.unseenCorrection = await this.save(verdict.message);
      return;
    }
    const isSubagent = Boolean((await session.get({ path })).data?.parentID);
    // A subagent's caller has its answer as soon as the session is idle, so a new run would serve nobody.
    const resumes = verdict.type === "corrected" && !isSubagent && !isSingleRun;
    if (verdict.type === "corrected" && !resumes) await this.save(verdict.message);
    if (!resumes) this.endEarly(verdict, isSubagent);
    const advice = isSubagent ? "" : waysOn(!isSingleRun && "unstuck");
    const stop = verdict.type === "stopped" && stopText(verdict.detection, advice);
    if (stop && isSubagent) tell(this.host, `In a subagent: ${stop}`, "error");
    else if (stop) print(stop);
    if (this.running) {
      this.cutRun = true;
      await session.abort({ path });
    }
    if (resumes) await session.promptAsync({ path, body: this.body(verdict.message), throwOnError: true });
    if (stop && !isSubagent && !isSingleRun) {
      // A toast fades, and whoever comes back later would see only "interrupted".
      await this.save(`[unstuck] ${stop}`, { hiddenFromModel: true });
    }
  }

  private endEarly(verdict: Intervention, isSubagent: boolean): void {
    this.endedEarly = summaryOf(verdict.detection);
    if (isSubagent || !isSingleRun) return;
    process.exitCode = 1;
    if (verdict.type === "stopped") return;
    const resume = `opencode run --session ${this.path.id} continue`;
    tell(this.host, `This run cannot go on. The correction is saved; resume with \`${resume}\`.`, "error");
  }

  /** A run under way picks the message up before its next request. */
  private async save(text: string, { hiddenFromModel = false } = {}): Promise<History[number]> {
    const body = { ...this.body(text, hiddenFromModel), noReply: true };
    return (await this.host.client.session.prompt({ path: this.path, body, throwOnError: true })).data;
  }

  /** Without the last prompt's choices, opencode would switch to its default agent and model. */
  private body(text: string, ignored = false) {
    const { agent, model, system, format }: Partial<UserMessage & { format: unknown }> =
      this.lastPrompt ?? {};
    const variant = (model as { variant?: string } | undefined)?.variant;
    return { agent, model, variant, system, format, parts: [{ type: "text" as const, text, ignored }] };
  }
}

/** A call that was cut while its arguments streamed has none. */
function wasCarriedOut(part: Part): boolean {
  if (part.type !== "tool" || part.state.status === "pending") return false;
  return part.state.status === "completed" || Object.keys(part.state.input).length > 0;
}
