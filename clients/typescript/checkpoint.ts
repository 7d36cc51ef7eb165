// The tool with which the model records a checkpoint.

import { INVALID_PARAMS } from "./protocol.ts";
import type { Session } from "./session.ts";

const FIELDS = {
  level: { type: "string", description: "The level that you are working at" },
  scope: { type: "string", description: "What is in play, and what is not" },
  state: { type: "string", description: "What is verified, and what is still uncertain" },
  next: { type: "string", description: "The next action, and what it will settle" },
} as const;

export const CHECKPOINT_TOOL = {
  name: "checkpoint",
  description: "Record where you stand in a long task, when asked to. Each field is one line.",
  schema: { type: "object", properties: FIELDS, required: Object.keys(FIELDS) },
} as const;

export async function recordCheckpoint(
  session: Session,
  fields: object,
): Promise<[text: string, failed: boolean]> {
  const { error } = await session.call("checkpoint/record", fields);
  // Even with no daemon the call stays in the conversation, which is its use to the model.
  return error?.code === INVALID_PARAMS ? [error.message, true] : ["Checkpoint recorded. Carry on.", false];
}
