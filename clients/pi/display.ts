// What the person sees: notices, the footer and the checkpoint, or else stderr and the exit status.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Event, Status } from "../typescript/protocol.ts";
import { describe, type Level } from "../typescript/words.ts";
import type { CheckedOptions } from "./options.ts";
import { sharedByCopies } from "./shared.ts";

const LOOP_KEY = "unstuck-loop";
const CHECKPOINT_KEY = "unstuck-checkpoint";

// The first is the person's own session. Any others are subagents in the same process.
const open = sharedByCopies("displays", () => new Map<object, Display>());

export function isAttached(ctx: ExtensionContext): boolean {
  return open.has(ctx.sessionManager);
}

export class Display {
  private readonly ctx: ExtensionContext;
  private readonly options: CheckedOptions;
  private readonly shown = new Map<string, string | undefined>();

  constructor(ctx: ExtensionContext, options: CheckedOptions) {
    this.ctx = ctx;
    this.options = options;
    open.set(ctx.sessionManager, this);
  }

  tell(message: string, level: Level): void {
    if (this.ctx.hasUI) this.ctx.ui.notify(`unstuck: ${message}`, level);
    else if (this.parent) this.parent.tell(`In a subagent: ${message}`, level);
    else console.error(`unstuck: ${message}`);
  }

  /** In print mode this is the run's result, which must not look like success. */
  fail(message: string): void {
    this.tell(message, "error");
    if (!this.ctx.hasUI && !this.parent) process.exitCode = 1;
  }

  announce(event: Event): void {
    const news = describe(event);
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
    const lines = checkpoint.lines.length > 0 ? [checkpoint.display, ...checkpoint.lines] : undefined;
    if (this.changes(CHECKPOINT_KEY, lines?.join("\n"))) this.ctx.ui.setWidget(CHECKPOINT_KEY, lines);
  }

  showRound(round: number | undefined): void {
    this.setFooter(LOOP_KEY, round === undefined ? undefined : `↻ loop ${round || "queued"}`);
  }

  close(): void {
    open.delete(this.ctx.sessionManager);
  }

  private get parent(): Display | undefined {
    const [first] = open.values();
    return first === this ? undefined : first;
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
