// Puts the daemon's decision on a failed request into Pi's own retry, which adds nothing to the context.
//
// Pi has no hook for the delay or the number of attempts, so three private methods are wrapped. For a
// message with no decision they behave as before, and if they are not as expected nothing is wrapped.

import type { AssistantMessage } from "@earendil-works/pi-ai";
import { type ExtensionAPI, type ExtensionContext, SettingsManager } from "@earendil-works/pi-coding-agent";
import { sharedByCopies } from "./shared.ts";

const RETRYABLE = "provider returned error";
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export type RetryDecision = { delayMs: number; limit: number } | "give-up";

interface Internals {
  retryAttempt: number;
  settingsManager: { getRetrySettings(): object };
  _isRetryableError(message: AssistantMessage): boolean;
  _prepareRetry(message: AssistantMessage): Promise<boolean>;
  _willRetryAfterAgentEnd(event: { messages: object[] }): boolean;
}

const decisions = sharedByCopies("retry-verdicts", () => new WeakMap<object, RetryDecision>());
const wrapped = sharedByCopies("retry-wrapped", () => new WeakSet<object>());

/** Pi 0.87 does not show an extension its settings, so there they are read from the files. */
export function retriesAreOn(pi: ExtensionAPI, ctx: ExtensionContext): boolean {
  if (!pi.getSettings) return SettingsManager.create(ctx.cwd).getRetrySettings().enabled;
  return pi.getSettings().retry?.enabled !== false;
}

export function setRetryDecision(message: AssistantMessage, decision: RetryDecision): void {
  decisions.set(message, decision);
}

/** Takes `AgentSession.prototype`, and says whether decisions will be followed. */
export function steerRetries(prototype: object | undefined): boolean {
  if (prototype && wrapped.has(prototype)) return true;
  if (!prototype || !isAsExpected(prototype)) return false;
  wrapped.add(prototype);
  const { _isRetryableError, _prepareRetry, _willRetryAfterAgentEnd } = prototype;
  prototype._isRetryableError = function (message) {
    const decision = decisions.get(message);
    if (decision === "give-up") return false;
    // The tag goes on a copy, so the person still sees the provider's own words.
    return _isRetryableError.call(this, decision ? { ...message, errorMessage: RETRYABLE } : message);
  };
  prototype._prepareRetry = function (message) {
    return underDecision(this, message, () => _prepareRetry.call(this, message));
  };
  prototype._willRetryAfterAgentEnd = function (event) {
    return underDecision(this, event.messages.at(-1), () => _willRetryAfterAgentEnd.call(this, event));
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
function underDecision<Result>(session: Internals, message: object | undefined, call: () => Result): Result {
  const decision = message && decisions.get(message);
  if (!decision || decision === "give-up") return call();
  const manager = session.settingsManager;
  const original = manager.getRetrySettings;
  const delayMs = Math.min(Math.ceil(decision.delayMs), LONGEST_TIMER_MS);
  const maxRetries = Math.max(decision.limit, session.retryAttempt + 1);
  const settings = { ...original.call(manager), maxRetries, baseDelayMs: delayMs, maxAgentDelayMs: delayMs };
  manager.getRetrySettings = () => settings;
  try {
    return call();
  } finally {
    manager.getRetrySettings = original;
  }
}
