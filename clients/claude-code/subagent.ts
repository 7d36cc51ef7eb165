// A mod cannot abort a subagent's turn, so a stop answers in the model's place, which the caller then reads.

import type { Detection, Event } from "../typescript/protocol.ts";
import { describe, summaryOf } from "../typescript/words.ts";
import { Conversation } from "./conversation.ts";

export class Subagent extends Conversation {
  protected stop(detection: Detection): void {
    this.lastWords = `[unstuck] This subagent was stopped. ${summaryOf(detection)}`;
  }

  protected announce(event: Event): void {
    const news = describe(event);
    if (news) this.engine.tell(`In a subagent: ${news[0]}`);
  }
}
