// Pi's messages, in the protocol's terms.

import type { Message, ToolCall, ToolResultMessage } from "@earendil-works/pi-ai";
import { digestOf } from "../typescript/digest.ts";
import type { ToolResult } from "../typescript/protocol.ts";

export function textOf({ content }: Pick<Message, "content">): string {
  if (typeof content === "string") return content;
  return content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}

export function reportOf({ name, arguments: args }: ToolCall, result: ToolResultMessage): ToolResult {
  const images = result.content.flatMap((block) => (block.type === "image" ? [block.data] : []));
  return { name, args, result: textOf(result), error: result.isError, digest: digestOf(images) };
}
