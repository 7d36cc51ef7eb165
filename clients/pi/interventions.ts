// Carries out corrections, stops and re-orientation, each at the moment when Pi accepts it.

import type {
  ExtensionAPI,
  ExtensionContext,
  SessionBoundaryDraft,
  TurnEndEvent,
} from "@earendil-works/pi-coding-agent";
import type { Detection, Intervention } from "../typescript/protocol.ts";

export const OWN_MESSAGE = "unstuck";

export class Interventions {
  /** Whether the run under way was aborted from here, and not by the person. */
  cutRun = false;
  private readonly pi: ExtensionAPI;
  private readonly ctx: ExtensionContext;
  // Held here, because a message in Pi's own queue would outlive a stop.
  private correction: { content: string; detection: Detection } | undefined;
  private reorientation: string | undefined;
  private responseLooped = false;

  constructor(pi: ExtensionAPI, ctx: ExtensionContext) {
    this.pi = pi;
    this.ctx = ctx;
  }

  begin(verdict: Intervention): void {
    const { detection } = verdict;
    const running = !this.ctx.isIdle();
    this.discard();
    this.responseLooped ||= running && verdict.response !== null;
    if (verdict.type === "corrected") this.correction = { content: verdict.message, detection };
    if (running && (verdict.abort || verdict.type === "stopped")) {
      this.cutRun = true;
      this.ctx.abort();
    }
  }

  reorient(message: string): void {
    this.reorientation = message;
  }

  /** Says whether a correction went with it. */
  discard(): boolean {
    const hadCorrection = Boolean(this.correction);
    this.correction = this.reorientation = undefined;
    return hadCorrection;
  }

  /** A turn with no calls is the model's last word, so re-orientation waits for one that has some. */
  turnEnded(hasCalls: boolean): void {
    if (this.cutRun || this.ctx.signal?.aborted) return;
    this.sendCorrection();
    if (hasCalls && this.reorientation) {
      this.pi.sendMessage({ customType: OWN_MESSAGE, content: this.reorientation, display: true });
      this.reorientation = undefined;
    }
  }

  /** It steers a run under way. After an abort, Pi starts no run until the last has settled. */
  sendCorrection(): void {
    if (!this.correction) return;
    const { content, detection } = this.correction;
    this.correction = undefined;
    const message = { customType: OWN_MESSAGE, content, display: true, details: { version: 1, detection } };
    this.pi.sendMessage(message, { deliverAs: "steer", triggerTurn: true });
  }

  /**
   * Takes a looped response out of the model's context. It stays in the session's file.
   *
   * One whose calls were carried out stays whole: the model has to know of them, and providers refuse calls
   * that come back without their thinking.
   */
  contextEdits({ message, messageEntryId, toolResultEntryIds }: TurnEndEvent): SessionBoundaryDraft[] {
    if (!this.responseLooped || message.role !== "assistant") return [];
    this.responseLooped = false;
    if (!this.cutRun && toolResultEntryIds.length > 0) return [];
    const targets = [messageEntryId, ...toolResultEntryIds];
    return targets.map((targetId) => ({ type: "context_edit", targetId, replacement: null }));
  }
}
