// oh-my-pi's two guards: a `ThinkingLoopDetector` for each thought and reply, and one `ToolCallLoopGuard` a run.
// Its near-duplicate rules are on unless `exact_only` is set, though it ships them on only for some model families.
import { modules, parsed, read, serve } from "./driving.mjs";

// The detector's file imports these for its stream wrapper, and they load a native add-on. The detector uses none.
Bun.plugin({
  name: "unused imports",
  setup(build) {
    build.onLoad({ filter: /pi-utils\/src\/index\.ts$|pi-ai\/src\/(error\/index|utils\/event-stream)\.ts$/ }, () => ({
      contents: "export const logger = null, AssistantMessageEventStream = null;",
      loader: "js",
    }));
  },
});
const { ThinkingLoopDetector } = await import(`${modules}/@oh-my-pi/pi-ai/src/utils/thinking-loop.ts`);
const { ToolCallLoopGuard } = await import(`${modules}/@oh-my-pi/pi-ai/src/utils/tool-call-loop-guard.ts`);

// The defaults of `model.toolCallLoopGuard` in @oh-my-pi/pi-coding-agent 18.2.9.
const TOOL_RULE = { threshold: 5, exemptTools: ["hub"] };

function turn(calls) {
  const content = calls.map((call) => ({ type: "toolCall", name: call.name, arguments: parsed(call.arguments) }));
  // The results only go into the wording of its correction.
  return { message: { content }, toolResults: [] };
}

await serve((messages, exactOnly) => {
  const toolGuard = new ToolCallLoopGuard(TOOL_RULE);
  for (const [step, { role, channels, calls }] of messages.entries()) {
    for (const [index, pieces] of channels.entries()) {
      const detector = new ThinkingLoopDetector(!exactOnly);
      const last = pieces.findIndex((piece) => detector.push(piece));
      if (last < 0 && !detector.flush()) continue;
      const before = channels.slice(0, index).flat();
      return [step, read([...before, ...pieces], before.length + (last < 0 ? pieces.length : last))];
    }
    if (role === "assistant" && toolGuard.recordTurn(turn(calls))) {
      // It is asked once the turn's calls have run.
      return [Math.min(step + calls.length, messages.length - 1), null];
    }
  }
});
