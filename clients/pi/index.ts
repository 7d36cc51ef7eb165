// The Pi extension. `createUnstuck` and its option types are public; the other files are not.

import type { ExtensionAPI, ExtensionFactory } from "@earendil-works/pi-coding-agent";
import { attach } from "./attach.ts";
import { liveAttachments } from "./attachments.ts";
import { Bus } from "./bus.ts";
import { checkOptions, type Options } from "./options.ts";

export type { Action, Detection } from "../typescript/protocol.ts";
export type { Options, PolicyInput } from "./options.ts";

const NO_RETRY_FLAG = "no-unstuck-retry";

export function createUnstuck(options: Options = {}): ExtensionFactory {
  const checked = checkOptions(options);
  return (pi: ExtensionAPI) => {
    const bus = new Bus(pi);
    // The user's and the project's settings may each load a copy, and Pi refuses a flag that comes twice.
    if (bus.isFirstCopy) {
      pi.registerFlag(NO_RETRY_FLAG, { type: "boolean", description: "Leave retries to Pi's own rules" });
    }
    // `unstuck run` is reading this process's output, and guards it from there.
    if (process.env.UNSTUCK_SUPERVISED === "1") return;
    pi.on("session_start", (_event, ctx) => {
      if (liveAttachments().some((other) => other.ctx.sessionManager === ctx.sessionManager)) return;
      attach(pi, ctx, bus, checked, !pi.getFlag(NO_RETRY_FLAG));
    });
  };
}

export default createUnstuck();
