// Claude Code's tool results, in the protocol's terms.

import type { ToolResult } from "../typescript/protocol.ts";

export interface Call {
  tool_name: string;
  tool_input: unknown;
  tool_use_id: string;
  tool_response?: unknown;
}

export type Facts = Pick<ToolResult, "error" | "duration_s">;

type Details = Record<string, unknown>;

/** A tool that did its work may have run, or looked at, a command that failed. */
export function failureIn(response: unknown): boolean | undefined {
  const details = Object(response) as Details;
  const job = Object(details.task ?? details) as Details;
  if (typeof job.exitCode === "number") return job.exitCode !== 0;
  // Claude Code excuses some exit codes, such as that of a grep with no match.
  const unsure = details.returnCodeInterpretation || details.backgroundTaskId || details.interrupted;
  return unsure || (job.status ?? "completed") !== "completed" ? undefined : false;
}

export async function reportOf(call: Call, facts: Facts): Promise<ToolResult> {
  const response = call.tool_response ?? "";
  const blocks = Array.isArray(response) ? response : [{ text: textOf(response) }];
  const others = blocks.filter((block) => typeof block?.text !== "string");
  const result = blocks.flatMap((block) => (others.includes(block) ? [] : [block.text])).join("\n");
  const digest = others.length > 0 ? await digestOf(JSON.stringify(others)) : undefined;
  return { name: call.tool_name, args: call.tool_input, result, digest, ...facts };
}

function textOf(response: unknown): string {
  return typeof response === "string" ? response : JSON.stringify(response);
}

/** The other adapters use Node's, which a mod does not have. */
async function digestOf(text: string): Promise<string> {
  const bytes = new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text)));
  return btoa(String.fromCharCode(...bytes));
}
