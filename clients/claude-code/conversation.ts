// One loop of Claude Code's, the main one or a subagent's: its reports, and the verdicts that wait for it.

import type { HookStream, TurnStepChunk, TurnStepInput, TurnStepResult } from "claude-code";
import type { Daemon } from "../typescript/daemon.ts";
import type { Detection, Event, Status } from "../typescript/protocol.ts";
import { Session, type Whereabouts } from "../typescript/session.ts";
import type { Engine } from "./engine.ts";
import { type Call, type Facts, reportOf } from "./results.ts";

const CUT = "[unstuck] This response was cut, because it repeated itself.";

type Response = HookStream<TurnStepChunk, TurnStepResult>;

export abstract class Conversation {
  readonly session: Session;
  protected readonly engine: Engine;
  /** The words that end the response under way, in the model's place. */
  protected lastWords: string | undefined;
  private correction: string | undefined;
  private reorientation: string | undefined;
  private readonly ranCalls = new Map<string, Facts>();

  constructor(engine: Engine, daemon: Daemon, whereabouts: Whereabouts) {
    this.engine = engine;
    this.session = new Session(daemon, whereabouts, {
      intervene: (verdict) => {
        this.correction = verdict.type === "corrected" ? verdict.message : undefined;
        if (verdict.type === "stopped") this.stop(verdict.detection);
        else if (verdict.abort) this.lastWords = CUT;
      },
      event: (event) => {
        if (event.type === "reorient") this.reorientation = event.message;
        this.announce(event);
      },
      status: (status) => this.mirror(status),
    });
  }

  protected abstract stop(detection: Detection): void;
  protected abstract announce(event: Event): void;
  protected mirror(_status: Status): void {}

  /**
   * Passes a response on until it is cut. The turn goes on, where aborting it would print an error in
   * `claude -p`. The correction follows the response's calls, or else its ending.
   */
  async *step(
    { turnId, index }: TurnStepInput,
    ask: () => Response,
  ): AsyncGenerator<TurnStepChunk, TurnStepResult | undefined> {
    this.session.beginResponse();
    if (this.lastWords === CUT) this.lastWords = undefined;
    let blocks = 0;
    let isWhole = false;
    const response = this.lastWords ? undefined : ask();
    for await (const chunk of response ?? []) {
      isWhole ||= chunk.kind === "stop";
      if (this.lastWords && !isWhole) break;
      if (chunk.kind === "stop") await this.responded(chunk.stopReason === "tool_use");
      if (chunk.kind === "input") this.session.delta("tool_args", chunk.json);
      if (chunk.kind === "thinking" || chunk.kind === "text") this.session.delta(chunk.kind, chunk.text);
      if ("index" in chunk) blocks = chunk.index + 1;
      yield chunk;
    }
    const answer = this.lastWords;
    if (!answer || isWhole) return response?.result;
    await this.responded(false);
    yield { kind: "text", index: blocks, text: answer };
    yield { kind: "stop", stopReason: "end_turn", usage: null };
    return { turnId, index, answer, toolUses: [], stopReason: "end_turn", usage: null };
  }

  callRan(id: string, error: boolean | undefined, durationMs: number | undefined): void {
    this.ranCalls.set(id, { error, duration_s: durationMs === undefined ? undefined : durationMs / 1000 });
  }

  /** Returns what the model is to read after these results. */
  async callsEnded(calls: readonly Call[]): Promise<string[]> {
    for (const call of calls) {
      // A call that never ran was refused, or malformed.
      const facts = this.ranCalls.get(call.tool_use_id) ?? { error: true };
      void this.session.toolResult(await reportOf(call, facts));
    }
    this.ranCalls.clear();
    await Promise.all([this.session.endTurn(), this.session.refresh()]);
    const messages = [this.takeCorrection(), this.reorientation];
    this.reorientation = undefined;
    return messages.filter((message) => message !== undefined);
  }

  takeCorrection(): string | undefined {
    const { correction } = this;
    this.correction = undefined;
    return correction;
  }

  private async responded(hasCalls: boolean): Promise<void> {
    await this.session.endResponse();
    if (!hasCalls) await this.session.endTurn();
  }
}
