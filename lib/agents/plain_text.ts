import type { AgentEvent } from "../core/stream/agent_event.ts";
import { ownWords } from "./json.ts";

/** Claims come last, so of a longer output it is the end that is kept. */
const KEPT_CHARACTERS = 1_000_000;

/** Gathers the output of an agent that has no structured stream. */
export class PlainText {
  private readonly prompt: string;
  private kept = "";

  constructor(prompt: string) {
    this.prompt = prompt.replaceAll("\r\n", "\n").trim();
  }

  add(line: string): AgentEvent[] {
    // Room for the prompt too, so that trimming never cuts an echo that is still arriving.
    const kept = KEPT_CHARACTERS + this.prompt.length;
    this.kept += `${line.endsWith("\r") ? line.slice(0, -1) : line}\n`;
    if (this.kept.length > 2 * kept) this.kept = this.withoutEcho().slice(-kept);
    return [{ type: "output", line }];
  }

  /** All that the agent said. The prompt names the completion markers, so its echo must not pass for a claim. */
  text(): string {
    return this.withoutEcho().replace(/^\n+/, "").trimEnd();
  }

  finish(): AgentEvent[] {
    return ownWords(this.text());
  }

  private withoutEcho(): string {
    if (this.prompt.includes("\n")) return this.kept.replaceAll(this.prompt, "\n");
    // A prompt of one line may be a mere word, which is an echo only when it stands alone.
    return this.kept.split("\n").filter((line) => line.trim() !== this.prompt).join("\n");
  }
}
