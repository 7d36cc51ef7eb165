// Puts the daemon's verdict on a failed request into Pi's own retry, which adds nothing to the context.
//
// Pi has no hook for the delay or the number of attempts, so three private methods are wrapped. For a
// message with no verdict they behave as before, and if they are not as expected nothing is wrapped.

import type { AssistantMessage } from "@earendil-works/pi-ai";
import { sharedByCopies } from "./shared.ts";

const RETRYABLE = "provider returned error";
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export type RetryVerdict = { delayMs: number; limit: number } | "give-up";

interface Internals {
  retryAttempt: number;
  settingsManager: { getRetrySettings(): object };
  _isRetryableError(message: AssistantMessage): boolean;
  _prepareRetry(message: AssistantMessage): Promise<boolean>;
  _willRetryAfterAgentEnd(event: { messages: object[] }): boolean;
}

const verdicts = sharedByCopies("retry-verdicts", () => new WeakMap<object, RetryVerdict>());
const wrapped = sharedByCopies("retry-wrapped", () => new WeakSet<object>());

export function setRetryVerdict(message: AssistantMessage, verdict: RetryVerdict): void {
  verdicts.set(message, verdict);
}

/** Takes `AgentSession.prototype`, and says whether verdicts will be followed. */
export function steerRetries(prototype: object | undefined): boolean {
  if (prototype && wrapped.has(prototype)) return true;
  if (!prototype || !isAsExpected(prototype)) return false;
  wrapped.add(prototype);
  const { _isRetryableError, _prepareRetry, _willRetryAfterAgentEnd } = prototype;
  prototype._isRetryableError = function (message) {
    const verdict = verdicts.get(message);
    if (verdict === "give-up") return false;
    // The tag goes on a copy, so the person still sees the provider's own words.
    return _isRetryableError.call(this, verdict ? { ...message, errorMessage: RETRYABLE } : message);
  };
  prototype._prepareRetry = function (message) {
    return underVerdict(this, message, () => _prepareRetry.call(this, message));
  };
  prototype._willRetryAfterAgentEnd = function (event) {
    return underVerdict(this, event.messages.at(-1), () => _willRetryAfterAgentEnd.call(this, event));
  };
  return true;
}

function isAsExpected(prototype: Partial<Internals>): prototype is Internals {
  const readsSettings = (method: unknown): boolean => {
    const [beforeWaiting = ""] = String(method).split("await");
    return beforeWaiting.includes("this.settingsManager.getRetrySettings()");
  };
  return (
    "retryAttempt" in prototype &&
    prototype._isRetryableError?.length === 1 &&
    [prototype._prepareRetry, prototype._willRetryAfterAgentEnd].every(
      (method) => method?.length === 1 && readsSettings(method),
    )
  );
}

/** Pi reads its settings before it waits, so they are back in place before any other code runs. */
function underVerdict<Result>(session: Internals, message: object | undefined, call: () => Result): Result {
  const verdict = message && verdicts.get(message);
  if (!verdict || verdict === "give-up") return call();
  const manager = session.settingsManager;
  const original = manager.getRetrySettings;
  const delayMs = Math.min(Math.ceil(verdict.delayMs), LONGEST_TIMER_MS);
  const maxRetries = Math.max(verdict.limit, session.retryAttempt + 1);
  const settings = { ...original.call(manager), maxRetries, baseDelayMs: delayMs, maxAgentDelayMs: delayMs };
  manager.getRetrySettings = () => settings;
  try {
    return call();
  } finally {
    manager.getRetrySettings = original;
  }
}
