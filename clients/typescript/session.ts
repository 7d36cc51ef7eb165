// One agent's session: it numbers the responses, mirrors the daemon's status, and sifts out late verdicts.

import type { Daemon, RpcAnswer } from "./daemon.ts";
import type { Channel, Event, Intervention, Prompt, RunEnd, Status, ToolResult } from "./protocol.ts";

const MAX_REPLAYED_COMMANDS = 100;

// The person may have caused these from a shell, so the status that we hold is out of date.
const CHANGES_STATE = new Set([
  "corrected",
  "stopped",
  "deliberate",
  "allowed",
  "reset",
  "enabled",
  "disabled",
]);

/** What `unstuck status` and the journal know a session by. */
export interface Whereabouts {
  host: string;
  id: string;
  cwd: string;
  transcript?: string;
}

export interface SessionHost {
  event(event: Event): void;
  /** Comes before `event`, unless it is too late to act on. A late correction is dropped altogether. */
  intervene(verdict: Intervention): void;
  status?(status: Status): void;
  lost?(): void;
}

type Events = { events: Event[] };
type CommandResult = { message: string; status: Status };

export class Session {
  status: Status | undefined;
  readonly name: string;
  private readonly daemon: Daemon;
  private readonly whereabouts: Whereabouts;
  private readonly host: SessionHost;
  private caller: Session | undefined;
  private readonly subagents = new Set<Session>();
  /** The subagent whose loop the person was shown last, unless this session's own came later. */
  private troubledSubagent: Session | undefined;
  private settingCommands: string[] = [];
  private response = 0;
  private streaming = false;
  private listening = true;
  // Prompts and ends of runs that the daemon has not yet answered.
  private boundariesInFlight = 0;

  constructor(daemon: Daemon, whereabouts: Whereabouts, host: SessionHost) {
    this.daemon = daemon;
    this.name = `${whereabouts.host}:${whereabouts.id}`;
    this.whereabouts = whereabouts;
    this.host = host;
    daemon.listeners.set(this.name, {
      event: (event) => this.dispatch(event),
      restore: () => this.restore(),
      lost: () => host.lost?.(),
    });
  }

  /** The person's `off`, `on` and `allow` cover a subagent too. */
  adopt(subagent: Session): void {
    subagent.caller = this;
    this.subagents.add(subagent);
    if (this.isOff) void subagent.control("off", this.name);
  }

  /** Reads the settings files again, so that an edit counts from the next prompt. */
  async configure(): Promise<void> {
    await this.call("session/configure", this.place);
  }

  async refresh(): Promise<void> {
    await this.call("session/status", {});
  }

  async prompt(prompt: Prompt): Promise<void> {
    void this.configure();
    this.daemon.post("prompt", { ...prompt, session: this.name }, this.crossBoundary());
    await this.refresh();
  }

  beginResponse(): void {
    this.response++;
    this.streaming = false;
  }

  /** Never waits. */
  delta(channel: Channel, text: string): void {
    if (!this.listening) return;
    this.streaming = true;
    this.daemon.notify("stream/delta", { session: this.name, channel, text, response: this.response });
  }

  async endResponse(): Promise<void> {
    if (!this.streaming) return;
    this.streaming = false;
    await this.report("stream/end", { response: this.response });
  }

  async toolResult(call: ToolResult): Promise<void> {
    await this.report("tool/result", call);
  }

  async endTurn(): Promise<void> {
    await this.report("turn/end", {});
  }

  async compacted(): Promise<void> {
    await this.report("context/compacted", {});
  }

  async correctionLost(): Promise<void> {
    await this.report("correction/lost", {});
  }

  async endRun(summary: RunEnd): Promise<Event[]> {
    this.streaming = false;
    const params = { ...summary, session: this.name };
    const { result } = await this.daemon.request("run/end", params, this.crossBoundary());
    return result?.events ?? [];
  }

  /** For a run that the daemon may take long to judge. Its events come when they are ready. */
  endRunUnawaited(summary: RunEnd): void {
    this.streaming = false;
    this.daemon.post("run/end", { ...summary, session: this.name }, this.crossBoundary());
  }

  async control(action: string, source: string): Promise<void> {
    this.daemon.notify("session/control", { session: this.name, action, source });
    await this.refresh();
  }

  /** Takes a whole `/unstuck` or `/loop` line, and returns what to tell the person. */
  async command(text: string): Promise<[reply: string, failed: boolean]> {
    if (this.troubledSubagent && /^\/unstuck\s+allow\b/i.test(text))
      return this.troubledSubagent.command(text);
    if (!this.status) void this.configure();
    const params = { session: this.name, text };
    const { result, error } = await this.daemon.request<CommandResult>(
      "session/command",
      params,
      ({ result }) => {
        if (!result) return;
        if (text.startsWith("/unstuck") && text.includes("=")) {
          this.settingCommands = [...this.settingCommands, text].slice(-MAX_REPLAYED_COMMANDS);
        }
        this.mirror(result.status);
      },
    );
    return [
      result?.message ?? error?.message ?? "The daemon is not answering; run `unstuck doctor`.",
      !result,
    ];
  }

  /** For the requests that answer with the status. */
  call(method: string, params: object): Promise<RpcAnswer<Status>> {
    return this.daemon.request<Status>(method, { ...params, session: this.name }, ({ result }) => {
      if (result) this.mirror(result);
    });
  }

  /** The daemon keeps the session, for whoever resumes it. */
  leave(): void {
    this.daemon.listeners.delete(this.name);
    this.caller?.subagents.delete(this);
    if (this.caller?.troubledSubagent === this) this.caller.troubledSubagent = undefined;
  }

  close(): void {
    this.leave();
    this.daemon.notify("session/close", { session: this.name });
  }

  private get isOff(): boolean {
    return this.status?.state === "off";
  }

  private get place(): object {
    const { host, cwd, transcript } = this.whereabouts;
    return { host, cwd, transcript };
  }

  private async report(method: string, params: object): Promise<void> {
    await this.daemon.request<Events>(method, { ...params, session: this.name }, (reply) =>
      this.dispatchAll(reply),
    );
  }

  private crossBoundary(): (reply: RpcAnswer<Events>) => void {
    this.boundariesInFlight++;
    return (reply) => {
      this.boundariesInFlight--;
      this.dispatchAll(reply);
    };
  }

  private dispatchAll({ result }: RpcAnswer<Events>): void {
    for (const event of result?.events ?? []) this.dispatch(event);
  }

  private dispatch(event: Event): void {
    if (CHANGES_STATE.has(event.type)) void this.refresh();
    if (event.type === "corrected" || event.type === "stopped") {
      if (!this.isLate(event)) this.host.intervene(event);
      else if (event.type === "corrected") return void this.correctionLost();
      this.noteTrouble(undefined);
    }
    this.host.event(event);
  }

  private noteTrouble(subagent: Session | undefined): void {
    this.troubledSubagent = subagent;
    this.caller?.noteTrouble(this);
  }

  /** A verdict is late once another response has begun, or its run has ended or been given a new prompt. */
  private isLate({ response }: Intervention): boolean {
    if (response !== null && response !== this.response) return true;
    return this.boundariesInFlight > 0 && !(response !== null && this.streaming);
  }

  private mirror(status: Status): void {
    const wasOff = this.isOff;
    this.status = status;
    for (const subagent of wasOff === this.isOff ? [] : this.subagents) {
      void subagent.control(this.isOff ? "off" : "on", this.name);
    }
    this.listening = status.state === "watching" || status.state === "stopped";
    for (const warning of status.warnings) this.daemon.warn(warning);
    this.host.status?.(status);
  }

  /** What the person and other programs chose outlives a daemon. */
  private restore(): void {
    const { daemon, name: session, status } = this;
    daemon.notify("session/configure", { session, ...this.place });
    if (!status) return;
    for (const text of this.settingCommands) daemon.notify("session/command", { session, text });
    daemon.notify("session/control", { session, action: status.state === "off" ? "off" : "on" });
    for (const source of status.paused_by) {
      daemon.notify("session/control", { session, action: "pause", source });
    }
  }
}
