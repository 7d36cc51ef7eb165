// The parts of protocol version 1 that the adapters read. protocol/schema.json has all of it.

export type Channel = "thinking" | "text" | "tool_args";
export type Action = "ignore" | "notify" | "correct" | "stop";
export type Settings = Record<string, unknown>;

export interface Capabilities {
  retry?: boolean;
  policy_decide?: boolean;
  rounds_compare?: boolean;
  checkpoint_tool?: boolean;
}

export interface Detection {
  kind: string;
  reason: string;
  evidence: "strong" | "weak" | "notice";
  onset: { step: number; offset: number; channel: Channel | null };
  chars: number;
  label?: string | null;
}

interface LoopInterruption {
  detection: Detection;
  abort: boolean;
  response: number | null;
}

export type Event = { version: 1; session: string; epoch: number } & (
  | { type: "detected"; detection: Detection; action: Action }
  | ({ type: "corrected"; message: string } & LoopInterruption)
  | ({ type: "stopped" } & LoopInterruption)
  | { type: "deliberate"; detection: Detection }
  | { type: "allowed"; detection: Detection; pattern: string | null; save: boolean }
  | { type: "reset" | "enabled" | "disabled" | "checkpoint" }
  | { type: "retry"; attempt: number; delay_s: number }
  | { type: "gave-up"; reason: string }
  | { type: "round"; round: number; message: string }
  | { type: "rounds-stopped"; reason: string; cause: string }
  | { type: "reorient" | "notice"; message: string }
);

export type Intervention = Extract<Event, { type: "corrected" | "stopped" }>;

export interface Status {
  state: "watching" | "paused" | "off" | "stopped";
  corrections: number;
  detection: Detection | null;
  paused_by: string[];
  rounds: { round: number } | null;
  checkpoint: { enabled: boolean; display: string; lines: string[] };
  settings: { retry: boolean; retry_max_failures: number; checkpoints: boolean | null };
  warnings: string[];
}

export interface Prompt {
  text: string;
  origin?: "user" | "host";
  continuation?: boolean;
}

export interface ToolResult {
  name: string;
  args: unknown;
  result: string;
  /** Left out when the host does not say, since false is believed. */
  error?: boolean;
  digest?: string;
  duration_s?: number;
}

export interface RunEnd {
  outcome?: string;
  error?: string;
  status?: number;
  interrupted?: boolean;
}

export interface PolicyQuestion {
  detection: Detection;
  corrections: number;
  streaming: boolean;
  default: Action;
}

export interface Message {
  id?: number | string | null;
  method?: string;
  params?: object;
  result?: unknown;
  error?: { code: number; message: string };
}

/** A daemon that leaves this much unread is given up. */
export const MAX_UNREAD_BYTES = 32 * 1024 * 1024;
export const INVALID_PARAMS = -32602;
export const INTERNAL_ERROR = -32603;

export function encode(message: Message): string {
  return `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;
}

/** A wrapper script may print lines of its own, which are not messages. */
export function decode(line: string): Message {
  try {
    return JSON.parse(line) ?? {};
  } catch {
    return {};
  }
}
