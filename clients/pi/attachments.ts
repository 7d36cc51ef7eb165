// The sessions that are guarded in this process. The first is the person's own; any others are subagents.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Session } from "../typescript/session.ts";
import type { Display } from "./display.ts";
import { sharedByCopies } from "./shared.ts";

export interface Attachment {
  ctx: ExtensionContext;
  display: Display;
  /** An older copy of unstuck does not give it. */
  session?: Session;
  /** Ends the daemon, and removes this attachment. */
  detach(): void;
}

export const attachments = sharedByCopies("attachments", () => new Set<Attachment>());

/** A program that disposes of a subagent need not announce it, which would leave a daemon for each. */
export function liveAttachments(): Attachment[] {
  for (const attachment of attachments) {
    try {
      attachment.ctx.isIdle();
    } catch {
      attachment.detach();
    }
  }
  return [...attachments];
}
