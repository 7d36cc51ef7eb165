// `/loop`: sends the daemon's rounds to the model, and holds the two replies that are compared.

import { setImmediate } from "node:timers/promises";
import type {
  ExtensionAPI,
  ExtensionCommandContext,
  ExtensionContext,
} from "@earendil-works/pi-coding-agent";
import { isKeyRelease, matchesKey } from "@earendil-works/pi-tui";
import type { Daemon } from "../typescript/daemon.ts";
import type { Event, Status } from "../typescript/protocol.ts";
import type { Session } from "../typescript/session.ts";
import { saidTheSame } from "./comparison.ts";
import type { Display } from "./display.ts";

export const ROUND_MESSAGE = "unstuck-loop";
const BUSY_POLL_MS = 250;

export class Rounds {
  active = false;
  private readonly pi: ExtensionAPI;
  private readonly ctx: ExtensionContext;
  private readonly display: Display;
  private readonly shielded: Daemon["shielded"];
  private replies: string[] = [];
  private inRound = false;
  private waitingForIdle: NodeJS.Timeout | undefined;
  private comparing = new AbortController();
  private onEnd: (() => void) | undefined;

  constructor(pi: ExtensionAPI, ctx: ExtensionContext, display: Display, shielded: Daemon["shielded"]) {
    this.pi = pi;
    this.ctx = ctx;
    this.display = display;
    this.shielded = shielded;
  }

  /** During a round, Esc interrupts it, which the daemon hears of. This is for the time between two. */
  stopOnEscape(session: Session): void {
    this.ctx.ui.onTerminalInput((key) => {
      if (!this.active || !matchesKey(key, "escape") || isKeyRelease(key)) return undefined;
      if (this.ctx.isIdle() && !this.ctx.ui.getEditorText()) void session.call("rounds/stop", {});
      return undefined;
    });
  }

  follow(event: Event): void {
    if (event.type === "rounds-stopped") this.end();
    if (event.type !== "round") return;
    this.active = true;
    this.display.showRound(event.round);
    this.send(event.message);
  }

  mirror({ rounds }: Status): void {
    if (!rounds) return;
    this.active = true;
    this.display.showRound(rounds.round);
  }

  /** The daemon holds a session's reports until the comparison is done, and a new prompt must not wait. */
  prompted(isRound: boolean): void {
    this.inRound ||= isRound;
    this.comparing.abort();
  }

  runEnded(reply: string | undefined): void {
    if (this.inRound && reply !== undefined) this.replies = [...this.replies.slice(-1), reply];
    this.inRound = false;
  }

  async compare(): Promise<{ same: boolean }> {
    this.comparing = new AbortController();
    return { same: await saidTheSame(this.ctx, this.replies, this.comparing.signal) };
  }

  /** Print mode exits as soon as a command's handler returns. */
  async untilEnded(ctx: ExtensionCommandContext): Promise<void> {
    if (this.active) {
      // The daemon's pipes do not keep the process alive through a pause, so a timer does.
      const keepAlive = setInterval(() => {}, 2 ** 30);
      await new Promise<void>((resolve) => {
        this.onEnd = resolve;
      });
      clearInterval(keepAlive);
    }
    await setImmediate();
    await ctx.waitForIdle();
  }

  end(): void {
    this.active = false;
    this.replies = [];
    clearTimeout(this.waitingForIdle);
    this.comparing.abort();
    this.onEnd?.();
    this.display.showRound(undefined);
  }

  /** Pi's own queue cannot give a message back if the loop is stopped, and no event ends every busy spell. */
  private send(content: string): void {
    clearTimeout(this.waitingForIdle);
    if (this.ctx.isIdle()) {
      this.pi.sendMessage({ customType: ROUND_MESSAGE, content, display: true }, { triggerTurn: true });
    } else {
      this.waitingForIdle = setTimeout(() => this.shielded(() => this.send(content)), BUSY_POLL_MS);
    }
  }
}
