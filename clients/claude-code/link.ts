// The way to the user's daemon. A mod can read a child's output but not write to it, so it posts to a relay.

import type { Link, Pipe } from "../typescript/daemon.ts";
import { decode, encode, MAX_UNREAD_BYTES, type Message } from "../typescript/protocol.ts";
import type { Engine } from "./engine.ts";
import { PROGRAMS } from "./programs.ts";

export const NOT_FOUND = "could not start";

export function linkThrough(engine: Engine): Link {
  return { open: (onMessage, onLost) => new Relay(engine, onMessage, onLost), after: engine.after };
}

class Relay implements Pipe {
  private readonly engine: Engine;
  private readonly onMessage: (message: Message) => void;
  private readonly onLost: (cause?: string) => void;
  private child: ReturnType<Engine["spawn"]> | undefined;
  private socket: string | undefined;
  private unsent = "";
  private posting = false;
  private open = true;

  constructor(engine: Engine, onMessage: Relay["onMessage"], onLost: Relay["onLost"]) {
    this.engine = engine;
    this.onMessage = onMessage;
    this.onLost = onLost;
    engine.detach(() => this.run());
  }

  send(message: Message): void {
    if (this.unsent.length > MAX_UNREAD_BYTES) this.lose("stopped reading");
    this.unsent += encode(message);
    this.engine.detach(() => this.flush());
  }

  close(): void {
    this.open = false;
    this.child?.return?.().catch(() => {});
  }

  private async run(): Promise<void> {
    for (const program of PROGRAMS) {
      const status = await this.read([...program, "relay"]).catch(() => undefined);
      // Claude Code ends the relay when it exits, which is no news.
      if (this.socket || !this.open) return this.lose(status === 0 ? undefined : "exited");
    }
    this.lose(NOT_FOUND);
  }

  private async read(argv: string[]): Promise<number | null> {
    this.child = this.engine.spawn(argv);
    let unfinished = "";
    while (this.open) {
      const piece = await this.child.next();
      if (piece.done) return piece.value.code;
      if (piece.value.stream !== "stdout") continue;
      const lines = (unfinished + piece.value.text).split("\n");
      unfinished = lines.pop() ?? "";
      for (const line of lines) this.receive(decode(line));
    }
    return null;
  }

  private receive(message: Message & { socket?: string }): void {
    if (this.socket) {
      this.onMessage(message);
    } else {
      this.socket = message.socket;
      void this.flush();
    }
  }

  /** One request at a time keeps the order, and what comes meanwhile goes in the next. */
  private async flush(): Promise<void> {
    if (this.posting) return;
    this.posting = true;
    try {
      while (this.open && this.socket && this.unsent) {
        const body = this.unsent;
        this.unsent = "";
        const { ok, status } = await this.engine.post(this.socket, body);
        if (!ok) throw new Error(`status ${status}`);
      }
    } catch (error) {
      this.lose(`could not be reached (${error})`);
    }
    this.posting = false;
  }

  private lose(cause: string | undefined): void {
    if (!this.open) return;
    this.close();
    this.onLost(cause);
  }
}
