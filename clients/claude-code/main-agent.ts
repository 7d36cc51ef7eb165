// The person's own conversation. A stop aborts its turn, and holds until the person lifts it.

import type { PromptOrigin, TurnCompleteInput } from "claude-code";
import type { Event, Prompt, RunEnd, Status } from "../typescript/protocol.ts";
import { commandIn, describe, stopText, summaryOf, waysOn } from "../typescript/words.ts";
import { Conversation } from "./conversation.ts";

export const LOOP_COMMAND = "unstuck-loop";
// The person scheduled these, or a task has news: the same answer each time is no loop.
const WAKEUPS = ["scheduled-trigger", "task-notification"];
const ORIGINS: Record<string, Prompt["origin"]> = {
  composer: "user",
  bridge: "user",
  sdk: undefined,
  unclassified: undefined,
};

export class MainAgent extends Conversation {
  /** The newest API error of the turn under way. */
  failure: string | undefined;
  /** The stop that ended the last turn, which `claude -p` has yet to print. */
  private unprintedStop: string | undefined;
  private turnId: string | undefined;
  private aborting: Promise<void> | undefined;
  private shownStatus: string | undefined;
  private endWasReported = false;

  get standingStop(): { kind: string; reason: string; unprinted?: string } | undefined {
    const { state, detection } = this.session.status ?? {};
    if (state !== "stopped" || !detection) return undefined;
    return { kind: detection.kind, reason: summaryOf(detection), unprinted: this.unprintedStop };
  }

  /** Returns why the model does not get this prompt, if it does not. */
  async prompted(text: string, { kind }: PromptOrigin): Promise<string | undefined> {
    const origin = Object.hasOwn(ORIGINS, kind) ? ORIGINS[kind] : "host";
    const line = origin !== "host" && commandIn(text);
    if (line) return (await this.session.command(line))[0];
    if (WAKEUPS.includes(kind)) void this.session.control("ignore-next-run", "claude-code");
    await this.session.prompt({ text, origin });
    const { state, detection } = this.session.status ?? {};
    return state === "stopped" && detection ? stopText(detection, waysOn("unstuck")) : undefined;
  }

  turnStarted(turnId: string): void {
    this.turnId = turnId;
    this.failure = this.aborting = this.unprintedStop = undefined;
    this.endWasReported = false;
  }

  /** A hook that returned sooner would let the next request out. */
  async settled(): Promise<void> {
    await this.aborting;
  }

  /** The model has had its last word. Returns a correction, with which the turn goes on. */
  async ending(outcome: string | undefined, refusal: string | undefined): Promise<string | undefined> {
    await this.session.endRun({ outcome });
    await this.settled();
    const correction = this.takeCorrection();
    // Another hook may refuse the ending, which starts one more run inside this turn.
    const text = this.aborting ? undefined : (correction ?? refusal);
    this.endWasReported = !text;
    if (text) await this.session.prompt({ text, origin: "host" });
    return correction;
  }

  async turnEnded(end: TurnCompleteInput): Promise<void> {
    this.turnId = undefined;
    if (end.isAborted && this.takeCorrection()) void this.session.correctionLost();
    if (!this.endWasReported) await this.session.endRun(runEndOf(end, this.failure));
    const correction = this.takeCorrection();
    if (correction) void this.submit(correction, () => this.session.correctionLost());
  }

  protected stop(): void {
    // The turn may have ended by itself meanwhile.
    if (this.turnId) this.aborting ??= this.engine.abort(this.turnId).catch(() => {});
  }

  protected announce(event: Event): void {
    const news = describe(event, waysOn("unstuck"))?.[0];
    if (news) this.engine.tell(news);
    if (event.type === "stopped") this.unprintedStop = `unstuck: ${news}`;
    if (event.type === "round") void this.submit(event.message, () => this.session.call("rounds/stop", {}));
    if (event.type === "round" || event.type === "rounds-stopped") void this.session.refresh();
  }

  protected override mirror({ rounds, checkpoint }: Status): void {
    const parts = [rounds && `↻ loop ${rounds.round || "queued"}`, checkpoint.enabled && checkpoint.display];
    const text = parts.filter(Boolean).join(" · ") || undefined;
    if (text !== this.shownStatus) this.engine.showStatus(text);
    this.shownStatus = text;
  }

  private async submit(text: string, ifRefused: () => Promise<unknown>): Promise<void> {
    const { drop } = await this.engine.submit(text).catch((error) => ({ drop: String(error) }));
    if (drop !== undefined) await ifRefused();
  }
}

function runEndOf({ reason, answer }: TurnCompleteInput, failure: string | undefined): RunEnd {
  if (reason !== "error") return reason === "aborted" ? { interrupted: true } : { outcome: answer };
  const error = failure || answer || "The request failed";
  return { error, status: Number(/^API Error: ([45]\d\d)\b/.exec(error)?.[1]) || undefined };
}
