// The tool with which the model records a checkpoint.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { INVALID_PARAMS } from "../typescript/protocol.ts";
import type { Session } from "../typescript/session.ts";

const NAME = "checkpoint";

/** Says whether the model will have the tool: its name may be taken, or the person may have ruled it out. */
export function offerCheckpointTool(pi: ExtensionAPI, session: Session): boolean {
  if (pi.getAllTools().some((tool) => tool.name === NAME)) return false;
  pi.registerTool({
    name: NAME,
    label: "Checkpoint",
    description: "Record where you stand in a long task, when asked to. Each field is one line.",
    parameters: Type.Object({
      level: Type.String({ description: "The level that you are working at" }),
      scope: Type.String({ description: "What is in play, and what is not" }),
      state: Type.String({ description: "What is verified, and what is still uncertain" }),
      next: Type.String({ description: "The next action, and what it will settle" }),
    }),
    async execute(_callId, fields) {
      const { error } = await session.call("checkpoint/record", fields);
      if (error?.code === INVALID_PARAMS) throw new Error(error.message);
      // Even with no daemon the call stays in the conversation, which is its use to the model.
      return { content: [{ type: "text", text: "Checkpoint recorded. Carry on." }], details: {} };
    },
  });
  return pi.getActiveTools().includes(NAME);
}
