// Pi's messages, in the protocol's terms.

import type { AssistantMessage, ToolResultMessage, UserMessage } from "@earendil-works/pi-ai";
import { fingerprint } from "../typescript/fingerprint.ts";

export function textOf({ content }: Pick<UserMessage | AssistantMessage, "content">): string {
  if (typeof content === "string") return content;
  return content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}

/** Two screenshots have the same caption, so only a digest tells whether the second is news. */
export function resultText({ content }: ToolResultMessage): string {
  return content.map((block) => (block.type === "text" ? block.text : fingerprint(block.data))).join("\n");
}
