// The conversations of one Claude Code process, and their connection to the daemon.

import { Daemon } from "../typescript/daemon.ts";
import type { Capabilities } from "../typescript/protocol.ts";
import type { Session, Whereabouts } from "../typescript/session.ts";
import type { Engine } from "./engine.ts";
import { linkThrough, NOT_FOUND } from "./link.ts";
import { MainAgent } from "./main-agent.ts";
import { Subagent } from "./subagent.ts";

export class Guard {
  private readonly engine: Engine;
  private readonly daemon: Daemon;
  private readonly capabilities: Capabilities = {};
  private readonly subagents = new Map<string, Subagent>();
  private lastStopped: Session | undefined;
  private current: { whereabouts: Whereabouts; agent: MainAgent } | undefined;

  constructor(engine: Engine) {
    this.engine = engine;
    this.daemon = new Daemon({
      link: linkThrough(engine),
      capabilities: this.capabilities,
      warn: engine.tell,
      // When unstuck cannot start at all, the hooks say so.
      gone(cause) {
        if (cause !== NOT_FOUND)
          engine.tell(`The daemon ${cause}. Hooks take over; they cannot cut a response.`);
      },
    });
  }

  /** Otherwise the hooks guard. */
  get isWorking(): boolean {
    return !this.daemon.isGone;
  }

  /** `/clear` and `/resume` change the session under a running mod. */
  async main(): Promise<MainAgent | undefined> {
    const [id, cwd] = await Promise.all([this.engine.sessionId(), this.engine.folder()]);
    if (this.current?.whereabouts.id !== id) {
      const whereabouts = { host: "claude-code", id, cwd };
      this.current?.agent.session.leave();
      this.current = { whereabouts, agent: new MainAgent(this.engine, this.daemon, whereabouts) };
    }
    return this.isWorking ? this.current.agent : undefined;
  }

  async conversation(agentId: string | undefined): Promise<MainAgent | Subagent | undefined> {
    return agentId === undefined ? this.main() : this.subagent(agentId);
  }

  subagent(agentId: string): Subagent | undefined {
    return this.isWorking ? this.subagents.get(agentId) : undefined;
  }

  async subagentStarted(agentId: string, text: string): Promise<void> {
    if (!this.current) return;
    const { whereabouts, agent } = this.current;
    const transcript = whereabouts.transcript?.replace(/\.jsonl$/, `/subagents/agent-${agentId}.jsonl`);
    const id = `${whereabouts.id}/${agentId}`;
    // Resumed, it starts afresh.
    if (this.lastStopped?.name.endsWith(`/${agentId}`)) this.keepStopped(undefined);
    const subagent = new Subagent(this.engine, this.daemon, { ...whereabouts, id, transcript });
    this.subagents.set(agentId, subagent);
    agent.session.adopt(subagent.session);
    await subagent.session.prompt({ text });
  }

  async subagentEnded(agentId: string, outcome: string): Promise<void> {
    const session = this.subagents.get(agentId)?.session;
    this.subagents.delete(agentId);
    await session?.endRun({ outcome });
    if (session?.status?.state === "stopped") this.keepStopped(session);
    else session?.close();
  }

  /** Only the classic events name the transcript. */
  async located(transcript: string): Promise<void> {
    const agent = await this.main();
    if (!agent || !this.current || this.current.whereabouts.transcript === transcript) return;
    this.current.whereabouts.transcript = transcript;
    await agent.session.configure();
  }

  /** The tool would change every request, so the model gets it only once the settings ask for checkpoints. */
  async offerCheckpoints({ session }: MainAgent): Promise<void> {
    if (this.capabilities.checkpoint_tool || !session.status?.settings.checkpoints) return;
    await this.engine.offerCheckpointTool();
    this.capabilities.checkpoint_tool = true;
    this.daemon.notify("initialize", { capabilities: this.capabilities });
  }

  /** The subagent that was stopped last stays known, for `/unstuck allow --save`. */
  private keepStopped(session: Session | undefined): void {
    this.lastStopped?.close();
    this.lastStopped = session;
  }
}
