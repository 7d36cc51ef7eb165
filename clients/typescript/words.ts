// What both adapters tell the person.

import type { Event } from "./protocol.ts";

export type Level = "info" | "warning" | "error";

export function describe(event: Event): [message: string, level: Level] | undefined {
  switch (event.type) {
    case "detected":
      return event.action === "notify" ? [event.detection.reason, "warning"] : undefined;
    case "corrected":
      return [`Corrected a loop (${event.detection.kind}). ${event.detection.reason}`, "warning"];
    case "stopped":
      return [`Stopped the run (${event.detection.kind}). ${event.detection.reason}`, "error"];
    case "gave-up":
      return [event.reason, "warning"];
    case "rounds-stopped":
      return [`The loop has ended. ${event.reason}`, event.cause === "error" ? "error" : "info"];
    case "notice":
      return [event.message, "info"];
    default:
      return undefined;
  }
}
