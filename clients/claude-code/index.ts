// The Claude Code mod. Claude Code skips a hook of ours that throws, so a fault here leaves the agent alone.

import type { Register } from "claude-code";
import { CHECKPOINT_TOOL, recordCheckpoint } from "../typescript/checkpoint.ts";
import { COMMAND_DESCRIPTION } from "../typescript/words.ts";
import { detacher } from "./engine.ts";
import { Guard } from "./guard.ts";
import { LOOP_COMMAND, MainAgent } from "./main-agent.ts";
import { failureIn } from "./results.ts";

export const register: Register = (on) => {
  let guard: Guard | undefined;

  /** unstuck's hooks get each event next, and pass over one with this mark. With no mod, they guard. */
  function marked<Input>(event: Input): Input {
    return guard?.isWorking ? { ...event, unstuck_mod: true } : event;
  }

  async function command(line: string) {
    const agent = await guard?.main();
    const [reply] = (await agent?.session.command(line)) ?? ["The mod is not running; run `unstuck doctor`."];
    return { text: reply.replaceAll("/loop ", `/${LOOP_COMMAND} `), isTextDisplayOnly: true } as const;
  }

  on("session.start", async ($, e, next) => {
    // `unstuck run` is reading this process's output, and guards it from there.
    if ((await $.env.get("UNSTUCK_SUPERVISED")) === "1") return next(e);
    const { name, description, schema } = CHECKPOINT_TOOL;
    guard = new Guard({
      detach: detacher(),
      sessionId: () => $.session.id(),
      folder: () => $.session.root(),
      spawn: (argv) => $.process.spawn({ argv }),
      post: (socketPath, body) => $.http.fetch("http://localhost/", { method: "POST", socketPath, body }),
      after(ms, action) {
        const timer = $.clock.after(ms, action);
        return () => timer.cancel();
      },
      abort: (turnId) => $.turn.abort({ turnId }),
      submit: (text) => $.prompt.submit({ text }),
      offerCheckpointTool: () =>
        $.tool.register({ name, description, inputSchema: schema, isDeferred: false }),
      tell: (message) => $.ui.log(message),
      showStatus: (text) => $.ui.status(text),
    });
    await $.command.register({ name: "unstuck", description: COMMAND_DESCRIPTION, immediate: true });
    const rounds = "Repeat a prompt in rounds, until it has nothing new: [30s|5m|1h] <text>, or stop";
    await $.command.register({ name: "unstuck-loop", description: rounds, immediate: true });
    return next(e);
  });

  on("session.end", async (_$, e, next) => {
    const session = (await guard?.main())?.session;
    // The daemon outlives this process, and rounds must not.
    if (session?.status?.rounds) await session.call("rounds/stop", {});
    return next(e);
  });

  on("command.run", { command: "unstuck" }, (_$, e) => command(`/unstuck ${e.args}`));
  on("command.run", { command: "unstuck-loop" }, (_$, e) => command(`/loop ${e.args}`));

  on("prompt.submit", async (_$, e, next) => {
    const agent = await guard?.main();
    const refusal = await agent?.prompted(e.text, e.origin);
    if (refusal) return { drop: refusal };
    if (agent) await guard?.offerCheckpoints(agent);
    return next(e);
  });

  on("turn.start", async (_$, e, next) => {
    if (e.agentId === undefined) (await guard?.main())?.turnStarted(e.turnId);
    else await guard?.subagentStarted(e.agentId, e.text);
    return next(e);
  });

  on("turn.step", async function* (_$, e, next) {
    const agent = await guard?.conversation(e.agentId);
    return yield* agent ? agent.step(e, () => next(e)) : next(e);
  });

  on("turn.complete", async (_$, e, next) => {
    const result = await next(e);
    if (e.agentId === undefined) await (await guard?.main())?.turnEnded(e);
    else await guard?.subagentEnded(e.agentId, e.answer);
    return result;
  });

  on("tool.call", { tool: "mcp__unstuck__checkpoint" }, async (_$, e, next) => {
    const agent = await guard?.conversation(e.agentId);
    if (!agent) return next(e);
    const [text, failed] = await recordCheckpoint(agent.session, e);
    return failed ? { deny: text } : { result: text };
  });

  on("classic.UserPromptSubmit", async (_$, e, next) => {
    if (e.agent_id === undefined) await guard?.located(e.transcript_path);
    return next(marked(e));
  });

  on("classic.PostToolUse", async (_$, e, next) => {
    (await guard?.conversation(e.agent_id))?.callRan(
      e.tool_use_id,
      failureIn(e.tool_response),
      e.duration_ms,
    );
    return next(marked(e));
  });

  on("classic.PostToolUseFailure", async (_$, e, next) => {
    (await guard?.conversation(e.agent_id))?.callRan(e.tool_use_id, true, e.duration_ms);
    return next(marked(e));
  });

  on("classic.PostToolBatch", async (_$, e, next) => {
    const agent = await guard?.conversation(e.agent_id);
    const messages = (await agent?.callsEnded(e.tool_calls)) ?? [];
    if (agent instanceof MainAgent) await agent.settled();
    return withContext(await next(marked(e)), messages);
  });

  on("classic.PostCompact", async (_$, e, next) => {
    await (await guard?.conversation(e.agent_id))?.session.compacted();
    return next(marked(e));
  });

  on("classic.Stop", async (_$, e, next) => {
    const agent = e.agent_id === undefined ? await guard?.main() : undefined;
    // After a cut the model has not finished, so no other hook is told that it has.
    const afterCut = agent?.takeCorrection();
    if (afterCut) return { additionalContext: [afterCut] };
    const result = await next(marked(e));
    const refusal = result.block ?? result.additionalContext?.join("\n");
    const correction = await agent?.ending(e.last_assistant_message, refusal);
    return withContext(result, correction ? [correction] : []);
  });

  on("classic.SubagentStop", async (_$, e, next) => {
    const afterCut = guard?.subagent(e.agent_id)?.takeCorrection();
    return afterCut ? { additionalContext: [afterCut] } : next(marked(e));
  });

  // A mod cannot write to the output of `claude -p`, or tell an `unstuck run` around it. Our hook can.
  on("classic.SessionEnd", async (_$, e, next) => {
    const stop = (await guard?.main())?.standingStop;
    return next({ ...e, ...(stop && { unstuck_stop: stop }) });
  });

  on("classic.StopFailure", async (_$, e, next) => {
    const agent = e.agent_id === undefined ? await guard?.main() : undefined;
    if (agent) agent.failure = e.last_assistant_message ?? e.error_details ?? e.error;
    return next(marked(e));
  });
};

function withContext<Result extends { additionalContext?: string[] }>(
  result: Result,
  more: string[],
): Result {
  return more.length > 0
    ? { ...result, additionalContext: [...(result.additionalContext ?? []), ...more] }
    : result;
}
