// A client as an editor's extension would write it. It plays a model that loops twice, and prints the events.

import { spawn } from "node:child_process";
import { createMessageConnection } from "vscode-jsonrpc/node";

const daemon = spawn("unstuck", ["serve", "--framing", "headers"], { stdio: ["pipe", "pipe", "inherit"] });
const rpc = createMessageConnection(daemon.stdout, daemon.stdin);
const session = "chat-1";
let next = "Find the setting.";

rpc.onNotification("event", (event) => {
  console.log(event.type);
  // A real host cuts the response if `event.abort`, and shows `event.detection.reason`.
  if (event.type === "corrected") next = event.message;
});
rpc.listen();

while (next) {
  await rpc.sendNotification("prompt", { session, text: next });
  next = null;
  for (let i = 0; i < 100; i++) {
    const text = "Wait, the réglage might be in the other file, so let me think again. ";
    await rpc.sendNotification("stream/delta", { session, channel: "thinking", text });
  }
  await rpc.sendNotification("run/end", { session, interrupted: true });
  await rpc.sendRequest("session/status", { session }); // Events come before this answer.
}

await rpc.sendRequest("shutdown");
rpc.dispose();
