// Gemini CLI's loop detection: `addAndCheck` for each piece of text and each call, and `reset` at each prompt.
// Its check by a model is off. It gets thinking as if it were the reply, which in real use it does not.
import { length, modules, parsed, read, serve } from "./driving.mjs";

const core = `${modules}/@google/gemini-cli-core/dist`;
// The package's modules import each other in a circle, which resolves only when the index loads first.
const { GeminiEventType } = await import(`${core}/index.js`);
const { LoopDetectionService } = await import(`${core}/src/services/loopDetectionService.js`);

const config = { getDisableLoopDetection: () => false, getUsageStatisticsEnabled: () => false };

await serve((messages) => {
  const service = new LoopDetectionService({ config });
  const fires = (type, value) => service.addAndCheck({ type, value }).count > 0;
  for (const [step, { role, channels, calls }] of messages.entries()) {
    if (role === "user") service.reset(`prompt-${step}`);
    const pieces = channels.flat();
    const last = pieces.findIndex((piece) => fires(GeminiEventType.Content, piece));
    if (last >= 0) return [step, read(pieces, last)];
    const call = calls.findIndex(({ name, arguments: written }) =>
      fires(GeminiEventType.ToolCallRequest, { name, args: parsed(written) }),
    );
    if (call >= 0) return [step, length(pieces.join("")) + read(calls.map((each) => each.arguments), call)];
  }
});
