// The connection to `unstuck serve`. It fails open: nothing here throws, or waits for long.

import { type Capabilities, type Event, INTERNAL_ERROR, type Message, type Settings } from "./protocol.ts";

const MAX_RESTARTS = 3;
const PATIENCE_MS = 5000;

export interface Pipe {
  send(message: Message): void;
  close(): void;
}

/** All that the client needs of its surroundings, since a mod of Claude Code's runs without Node. */
export interface Link {
  /** `onLost` is called at most once, and not after `close`. It gets no cause if the host itself hung up. */
  open(onMessage: (message: Message) => void, onLost: (cause?: string) => void): Pipe;
  /** Returns what cancels the timer. */
  after(ms: number, action: () => void): () => void;
}

export interface DaemonOptions {
  link: Link;
  capabilities?: Capabilities;
  settings?: Settings;
  /** Answers `policy/decide` and `rounds/compare`. If it throws, the daemon's default holds. */
  answer?(method: string, params: object): object | Promise<object>;
  warn(message: string): void;
  /** Says that the daemon is gone for good, where that does not leave the agent unguarded. */
  gone?(cause: string): void;
}

export interface Listener {
  event(event: Event): void;
  /** A daemon has started, which knows nothing of this session. */
  restore(): void;
  lost(): void;
}

/** Empty when the daemon is missing, dead or too slow. */
export type RpcAnswer<Result> = { result?: Result; error?: Message["error"] };

export class Daemon {
  readonly listeners = new Map<string, Listener>();
  private readonly options: DaemonOptions;
  private readonly owed = new Map<Message["id"], (reply: Message) => void>();
  private readonly told = new Set<string>();
  private pipe: Pipe | undefined;
  private startsLeft = 1 + MAX_RESTARTS;
  private everAnswered = false;
  private lagging = false;
  private lastId = 0;

  constructor(options: DaemonOptions) {
    this.options = options;
  }

  /** Whether nothing more will be tried. */
  get isGone(): boolean {
    return !this.pipe && this.startsLeft === 0;
  }

  notify(method: string, params: object): void {
    this.connect()?.send({ method, params });
  }

  /** `onReply` runs once, in the daemon's order, however long that takes. */
  post<Result>(method: string, params: object, onReply: (reply: RpcAnswer<Result>) => void): void {
    const pipe = this.connect();
    const settle = (reply: Message): void => void this.shielded(() => onReply(reply as RpcAnswer<Result>));
    if (pipe) {
      this.owed.set(++this.lastId, settle);
      pipe.send({ id: this.lastId, method, params });
    } else {
      settle({});
    }
  }

  /** Like `post`, with a short wait. After one late reply nobody waits, until the daemon has caught up. */
  request<Result>(
    method: string,
    params: object,
    onReply?: (reply: RpcAnswer<Result>) => void,
  ): Promise<RpcAnswer<Result>> {
    return new Promise((resolve) => {
      const giveUp = (): void => {
        this.lagging = true;
        this.warn("The daemon is slow to answer. The agent carries on without waiting for it.", "trouble");
        resolve({});
      };
      if (this.lagging) resolve({});
      const cancelTimer = this.lagging ? undefined : this.options.link.after(PATIENCE_MS, giveUp);
      this.post<Result>(method, params, (reply) => {
        cancelTimer?.();
        resolve(reply);
        onReply?.(reply);
      });
    });
  }

  /** Tells the person, once for each `topic`. */
  warn(message: string, topic = message): void {
    if (this.told.has(topic)) return;
    this.told.add(topic);
    try {
      this.options.warn(message);
    } catch {
      // The host's display is gone, so there is nobody left to tell.
    }
  }

  /** Runs the adapter's code where a throw would otherwise end the host's process. */
  async shielded(action: () => unknown): Promise<void> {
    try {
      await action();
    } catch (fault) {
      this.warn(`A fault in the adapter (${fault}). The agent carries on.`, "fault");
    }
  }

  close(): void {
    this.startsLeft = 0;
    this.pipe?.close();
    this.disconnect();
  }

  private connect(): Pipe | undefined {
    if (this.pipe || this.startsLeft === 0) return this.pipe;
    this.startsLeft--;
    const { link, capabilities, settings } = this.options;
    try {
      this.pipe = link.open(
        (message) => this.shielded(() => this.receive(message)),
        (cause) => this.lose(cause),
      );
    } catch (error) {
      this.lose(`could not start (${error})`);
      return undefined;
    }
    this.post("initialize", { protocol_version: 1, capabilities, settings }, ({ error }) => {
      if (error) this.warn(`The daemon refused the options: ${error.message}`);
    });
    for (const listener of this.listeners.values()) listener.restore();
    return this.pipe;
  }

  private lose(cause: string | undefined): void {
    if (cause === undefined) {
      this.disconnect();
      return;
    }
    if (!this.everAnswered) this.startsLeft = 0;
    if (this.startsLeft > 0) {
      this.warn(`The daemon ${cause}. The agent carries on, and the guard starts afresh.`, "trouble");
    } else if (this.options.gone) {
      this.options.gone(cause);
    } else {
      this.warn(`The daemon ${cause}. The agent carries on unguarded; run \`unstuck doctor\`.`);
    }
    this.disconnect();
  }

  private disconnect(): void {
    const owed = [...this.owed.values()];
    this.owed.clear();
    this.pipe = undefined;
    this.lagging = false;
    for (const settle of owed) settle({});
    for (const listener of this.listeners.values()) void this.shielded(() => listener.lost());
  }

  private async receive(message: Message): Promise<void> {
    const { id, method, params = {} } = message;
    if (method === "event") {
      const event = params as Event;
      this.listeners.get(event.session)?.event(event);
    } else if (method && id !== undefined) {
      await this.answer(id, method, params);
    } else if (this.owed.has(id)) {
      const settle = this.owed.get(id);
      this.owed.delete(id);
      this.everAnswered = true;
      this.lagging &&= this.owed.size > 0;
      settle?.(message);
    }
  }

  private async answer(id: Message["id"], method: string, params: object): Promise<void> {
    const asker = this.pipe;
    try {
      asker?.send({ id, result: (await this.options.answer?.(method, params)) ?? null });
    } catch {
      asker?.send({ id, error: { code: INTERNAL_ERROR, message: "The host has no answer" } });
    }
  }
}
