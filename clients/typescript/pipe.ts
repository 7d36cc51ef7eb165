// One daemon process. It never keeps the host alive, and never outlives it.

import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import type { Link, Pipe } from "./daemon.ts";
import { decode, encode, MAX_UNREAD_BYTES, type Message } from "./protocol.ts";

export type Command = readonly string[];

export const DEFAULT_COMMAND: Command = ["unstuck", "serve"];

export function isCommand(value: unknown): value is Command {
  return Array.isArray(value) && Boolean(value[0]) && value.every((word) => typeof word === "string");
}

export function linkTo(command: Command): Link {
  return {
    open: (onMessage, onLost) => openPipe(command, onMessage, onLost),
    after(ms, action) {
      const timer = setTimeout(action, ms);
      return () => clearTimeout(timer);
    },
  };
}

function openPipe(
  [program = "", ...args]: Command,
  onMessage: (message: Message) => void,
  onLost: (cause: string) => void,
): Pipe {
  // In place of flags, which a command that the user gave, or an older loader, would lack.
  const env = { ...process.env, UNSTUCK_SERVE_JOURNAL: "1", UNSTUCK_SERVE_REACHABLE: "1" };
  const child = spawn(program, args, { env, stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
  let open = true;

  function close(): void {
    open = false;
    process.off("exit", close);
    child.stdin.destroy();
    child.stdout.destroy();
    // The daemon has nothing to save, and one that hangs would not heed a gentler signal.
    child.kill("SIGKILL");
  }

  function lose(cause: string): void {
    if (!open) return;
    close();
    onLost(cause);
  }

  child.on("error", (error) => lose(`could not start (${error.message})`));
  child.on("exit", (code, signal) => lose(`exited (${signal ?? `status ${code}`})`));
  // A broken pipe is followed by "exit", which knows the cause.
  child.stdin.on("error", () => {});
  createInterface({ input: child.stdout })
    .on("line", (line) => open && onMessage(decode(line)))
    .on("error", () => lose("could not be read"));
  process.on("exit", close);
  // Bun's pipes have no unref.
  for (const handle of [child, child.stdin, child.stdout]) (handle as Partial<Socket>).unref?.();

  return {
    close,
    send(message) {
      if (child.stdin.writableLength > MAX_UNREAD_BYTES) lose("stopped reading");
      if (open) child.stdin.write(encode(message));
    },
  };
}
