// Events for other extensions, and their controls. They rely on the two `anti-repeat` names.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Event } from "../typescript/protocol.ts";
import type { Session } from "../typescript/session.ts";

const EVENTS = "anti-repeat";
const CONTROLS = "anti-repeat:control";
const ROLL_CALL = "unstuck:roll-call";
const PUBLISHED = new Set(["detected", "corrected", "stopped", "reset", "enabled", "disabled"]);
const MAX_EARLY_CONTROLS = 64;

type Control = { version?: unknown; action?: unknown; source?: unknown };

export class Bus {
  isFirstCopy = true;
  private readonly pi: ExtensionAPI;
  private session: Session | undefined;
  // An extension that starts before this one may send a control at once.
  private readonly early: Control[] = [];

  constructor(pi: ExtensionAPI) {
    this.pi = pi;
    pi.events.emit(ROLL_CALL, () => {
      this.isFirstCopy = false;
    });
    const subscriptions = [
      pi.events.on(ROLL_CALL, (answer) => (answer as () => void)()),
      pi.events.on(CONTROLS, (control) => this.receive(control ?? {})),
    ];
    pi.on("session_shutdown", () => {
      for (const unsubscribe of subscriptions) unsubscribe();
    });
  }

  connect(session: Session): void {
    this.session = session;
    for (const control of this.early.splice(0)) this.receive(control);
  }

  publish(event: Event): void {
    if (PUBLISHED.has(event.type)) this.pi.events.emit(EVENTS, structuredClone(event));
  }

  private receive({ version, action, source }: Control): void {
    if (version !== 1 || typeof action !== "string" || typeof source !== "string") return;
    if (this.session) void this.session.control(action, source);
    else if (this.early.length < MAX_EARLY_CONTROLS) this.early.push({ version, action, source });
  }
}
