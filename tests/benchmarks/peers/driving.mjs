// What the JavaScript drivers share. __init__.py describes the requests and the answers.
import { createInterface } from "node:readline";

export const modules = `${process.env.PEER_HOME}/node_modules`;

export const length = (text) => [...text].length;

export const read = (pieces, last) => length(pieces.slice(0, last + 1).join(""));

export function parsed(written) {
  try {
    return JSON.parse(written);
  } catch {
    return written;
  }
}

function inPieces(text, size) {
  const pieces = [];
  for (let start = 0; start < text.length; start += size) pieces.push(text.slice(start, start + size));
  return pieces;
}

export async function serve(findCut) {
  for await (const line of createInterface({ input: process.stdin })) {
    const request = JSON.parse(line);
    const messages = request.messages.map((message) => ({
      role: message.role,
      calls: (message.tool_calls ?? []).map((call) => call.function),
      channels: (message.role === "assistant" ? [message.reasoning_content, message.content] : []).map((text) =>
        inPieces(text ?? "", request.piece),
      ),
    }));
    const [wallStart, cpuStart] = [performance.now(), process.cpuUsage()];
    const cut = findCut(messages, request.exact_only) ?? null;
    const { user, system } = process.cpuUsage(cpuStart);
    // CPU time counts the runtime's background threads, and wall time counts other programs: take the kinder.
    const seconds = Math.min((performance.now() - wallStart) / 1e3, (user + system) / 1e6);
    process.stdout.write(`${JSON.stringify({ cut, seconds })}\n`);
  }
}
