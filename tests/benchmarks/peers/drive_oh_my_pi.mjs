import { modules, read, serve } from "./driving.mjs";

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

await serve((messages, exactOnly) => {
  for (const [step, { channels }] of messages.entries()) {
    for (const [index, pieces] of channels.entries()) {
      const detector = new ThinkingLoopDetector(!exactOnly);
      const last = pieces.findIndex((piece) => detector.push(piece));
      if (last < 0 && !detector.flush()) continue;
      const before = channels.slice(0, index).flat();
      return [step, read([...before, ...pieces], before.length + (last < 0 ? pieces.length : last))];
    }
  }
});
