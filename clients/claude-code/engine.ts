// What the mod asks of Claude Code, which wants each call on `$` spelled out inside a hook.

import type { HttpResponse, ProcessSpawnChunk, ProcessSpawnResult } from "claude-code";

export interface Engine {
  /** What a hook starts is cancelled with its turn. What this runs belongs to the session. */
  detach(action: () => unknown): void;
  sessionId(): Promise<string>;
  folder(): Promise<string>;
  spawn(argv: string[]): AsyncIterator<ProcessSpawnChunk, ProcessSpawnResult>;
  post(socketPath: string, body: string): Promise<HttpResponse>;
  after(ms: number, action: () => void): () => void;
  abort(turnId: string): Promise<void>;
  /** Starts a turn as soon as the session is idle. */
  submit(text: string): Promise<{ drop?: string }>;
  offerCheckpointTool(): Promise<unknown>;
  /** A line in the transcript, which the model does not get. */
  tell(message: string): void;
  showStatus(text: string | undefined): void;
}

/** Its actions run as part of the hook that called this, whichever hook asks for them later. */
export function detacher(): Engine["detach"] {
  const actions: (() => unknown)[] = [];
  let wake = (): void => {};
  void (async () => {
    for (;;) {
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
      while (actions.length > 0) actions.shift()?.();
    }
  })();
  return (action) => {
    actions.push(action);
    wake();
  };
}
