// Offers the checkpoint tool to the model.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { CHECKPOINT_TOOL, recordCheckpoint } from "../typescript/checkpoint.ts";
import type { Session } from "../typescript/session.ts";

/** Says whether the model will have the tool: its name may be taken, or the person may have ruled it out. */
export function offerCheckpointTool(pi: ExtensionAPI, session: Session): boolean {
  const { name, description, schema } = CHECKPOINT_TOOL;
  if (pi.getAllTools().some((tool) => tool.name === name)) return false;
  pi.registerTool({
    name,
    label: "Checkpoint",
    description,
    parameters: schema,
    async execute(_callId, fields) {
      const [text, failed] = await recordCheckpoint(session, fields as object);
      if (failed) throw new Error(text);
      return { content: [{ type: "text", text }], details: {} };
    },
  });
  return pi.getActiveTools().includes(name);
}
