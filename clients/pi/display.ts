// What the person sees: notices, the footer and the checkpoint, or else stderr and the exit status.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Event, Status } from "../typescript/protocol.ts";
import { describe, type Level, waysOn } from "../typescript/words.ts";
import type { CheckedOptions } from "./options.ts";

const LOOP_KEY = "unstuck-loop";
const CHECKPOINT_KEY = "unstuck-checkpoint";

export class Display {
  private readonly ctx: ExtensionContext;
  private readonly options: CheckedOptions;
  /** Set for a subagent, which has no screen or exit status of its own. */
  private readonly parent: Display | undefined;
  private readonly shown = new Map<string, string | undefined>();

  constructor(ctx: ExtensionContext, options: CheckedOptions, parent: Display | undefined) {
    this.ctx = ctx;
    this.options = options;
    this.parent = parent;
  }

  tell(message: string, level: Level): void {
    const signed = message.startsWith("unstuck ") ? message : `unstuck: ${message}`;
    if (this.ctx.hasUI) this.ctx.ui.notify(signed, level);
    else if (this.parent) this.parent.tell(`In a subagent: ${message}`, level);
    else console.error(signed);
  }

  /** In print mode this is the run's result, which must not look like success. */
  fail(message: string): void {
    this.tell(message, "error");
    if (!this.ctx.hasUI && !this.parent) process.exitCode = 1;
  }

  announce(event: Event): void {
    const news = describe(event, this.parent ? "" : waysOn(this.ctx.hasUI && this.options.command));
    if (!news) return;
    const [message, level] = news;
    if (level === "error" && !this.ctx.hasUI) this.fail(message);
    else if (this.options.notify || !("detection" in event)) this.tell(message, level);
  }

  show({ state, corrections, checkpoint }: Status): void {
    const corrected = corrections > 0 && state !== "off" ? "unstuck: corrected" : undefined;
    if (this.options.status) {
      this.setFooter(this.options.status, state === "stopped" ? "unstuck: stopped" : corrected);
    }
    const counting = checkpoint.enabled || checkpoint.lines.length > 0;
    const lines = counting ? [checkpoint.display, ...checkpoint.lines] : undefined;
    if (this.changes(CHECKPOINT_KEY, lines?.join("\n"))) this.ctx.ui.setWidget(CHECKPOINT_KEY, lines);
  }

  showRound(round: number | undefined): void {
    this.setFooter(LOOP_KEY, round === undefined ? undefined : `↻ loop ${round || "queued"}`);
  }

  private setFooter(key: string, text: string | undefined): void {
    if (this.changes(key, text)) this.ctx.ui.setStatus(key, text);
  }

  private changes(key: string, text: string | undefined): boolean {
    const before = this.shown.get(key);
    this.shown.set(key, text);
    return before !== text;
  }
}
