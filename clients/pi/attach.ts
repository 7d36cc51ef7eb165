// Joins one Pi session to a daemon of its own.

import { AgentSession, type ExtensionAPI, type ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Daemon } from "../typescript/daemon.ts";
import { linkTo } from "../typescript/pipe.ts";
import type { Capabilities, Intervention, PolicyQuestion } from "../typescript/protocol.ts";
import { Session } from "../typescript/session.ts";
import { attachments, liveAttachments } from "./attachments.ts";
import type { Bus } from "./bus.ts";
import { offerCheckpointTool } from "./checkpoint.ts";
import { registerCommands } from "./commands.ts";
import { Display } from "./display.ts";
import { Interventions } from "./interventions.ts";
import type { CheckedOptions } from "./options.ts";
import { Reporter } from "./reporter.ts";
import { steerRetries } from "./retries.ts";
import { Rounds } from "./rounds.ts";

const ACTIONS: unknown[] = ["ignore", "notify", "correct", "stop"];

export function attach(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  bus: Bus,
  options: CheckedOptions,
  wantsRetries: boolean,
): void {
  const parent = liveAttachments()[0];
  const display = new Display(ctx, options, parent?.display);
  const interventions = new Interventions(pi, ctx);
  const rounds = new Rounds(pi, ctx, display, (action): Promise<void> => daemon.shielded(action));
  const retries = wantsRetries && steerRetries(AgentSession?.prototype);
  const capabilities: Capabilities = {
    retry: retries,
    rounds_compare: true,
    policy_decide: !!options.policy,
  };
  const daemon: Daemon = new Daemon({
    link: linkTo(options.daemon),
    settings: options.settings,
    capabilities,
    answer: (method, params) =>
      method === "rounds/compare" ? rounds.compare() : decide(params as PolicyQuestion),
    warn: (message) => display.tell(message, "warning"),
  });
  const id = ctx.sessionManager.getSessionId();
  const whereabouts = { host: "pi", id, cwd: ctx.cwd, transcript: ctx.sessionManager.getSessionFile() };
  const session = new Session(daemon, whereabouts, {
    intervene(verdict) {
      interventions.begin(reworded(verdict));
      if (!reporter.busy) interventions.sendCorrection();
    },
    event(event) {
      if (event.type === "reorient") interventions.reorient(event.message);
      display.announce(event);
      rounds.follow(event);
      bus.publish({ ...event, session: id });
    },
    status(status) {
      display.show(status);
      rounds.mirror(status);
    },
    lost() {
      if (!rounds.active) return;
      rounds.end();
      display.fail("The loop has ended with the daemon. Start it again with /loop.");
    },
  });
  const isContinuation = (text: string): boolean | undefined =>
    consult(
      "isContinuation",
      () => options.isContinuation?.(text),
      (value) => typeof value === "boolean",
    );
  const reporter = new Reporter(pi, ctx, { session, interventions, rounds, retries, isContinuation });

  /** A distribution's function that fails, or answers nonsense, leaves the default in force. */
  function consult<Value>(
    name: string,
    ask: () => Value,
    fits: (value: Value) => boolean,
  ): Value | undefined {
    try {
      const value = ask();
      if (value === undefined || fits(value)) return value;
      daemon.warn(`The ${name} option gave an invalid answer, so the default holds.`, name);
    } catch (fault) {
      daemon.warn(`The ${name} option failed (${fault}), so the default holds.`, name);
    }
    return undefined;
  }

  function decide({ detection, corrections, streaming, default: usual }: PolicyQuestion): object {
    // A notice is no loop, and a policy of "correct, then stop" must not end a healthy wait.
    if (detection.evidence === "notice") return { action: usual };
    const input = { detection, corrections, activeResponse: streaming, default: usual };
    return {
      action:
        consult(
          "policy",
          () => options.policy?.(input),
          (value) => ACTIONS.includes(value),
        ) ?? usual,
    };
  }

  function reworded(verdict: Intervention): Intervention {
    if (verdict.type === "stopped") return verdict;
    const isText = (value: unknown): boolean => typeof value === "string" && /\S/.test(value);
    const message = consult("message", () => options.message?.(verdict.detection), isText);
    return { ...verdict, message: message ?? verdict.message };
  }

  // The daemon starts with the first message, so this is still in time for `initialize`.
  capabilities.checkpoint_tool = offerCheckpointTool(pi, session);
  registerCommands(pi, options.command, session, display, rounds);
  reporter.listen();
  rounds.stopOnEscape(session);
  const attachment = {
    ctx,
    display,
    session,
    detach(): void {
      attachments.delete(attachment);
      session.leave();
      void daemon.shielded(() => rounds.end());
      daemon.close();
    },
  };
  attachments.add(attachment);
  // `unstuck off` in a shell that Pi starts means this session.
  if (!parent) process.env.UNSTUCK_SESSION = session.name;
  pi.on("session_shutdown", attachment.detach);
  void session.configure();
  parent?.session?.adopt(session);
  bus.connect(session);
}
