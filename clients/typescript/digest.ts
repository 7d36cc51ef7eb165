import { createHash } from "node:crypto";

/** Two screenshots have the same caption, so only a digest tells whether the second is news. */
export function digestOf(attachments: string[]): string | undefined {
  return attachments.length > 0 ? createHash("sha256").update(attachments.join()).digest("hex") : undefined;
}
