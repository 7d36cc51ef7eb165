import { createHash } from "node:crypto";

/** Stands for an image in a tool's result. It is all letters, since the daemon takes a hex digest for noise. */
export function fingerprint(data: string): string {
  const digest = createHash("sha256").update(data).digest().subarray(0, 12);
  return `[image ${String.fromCharCode(...digest.map((byte) => 103 + (byte % 20)))}]`;
}
