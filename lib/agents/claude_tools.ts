import type { AgentEvent } from "../core/stream/agent_event.ts";
import { contentText, type Json } from "./json.ts";
import { otherCall, type ToolCall, toolCall, type ToolResult } from "./tool_calls.ts";

export function describeCall(name: string, input: Json): ToolCall {
  switch (name) {
    case "Bash":
      return toolCall("shell", name, input.command);
    case "Read":
      return toolCall("read", name, input.file_path);
    case "Write":
      return toolCall("write", name, input.file_path, input.content);
    case "Edit":
      return toolCall("edit", name, input.file_path, input.new_string);
    case "NotebookEdit":
      return toolCall("edit", name, input.notebook_path, input.new_source);
    default:
      return otherCall(name, input);
  }
}

export function describeResult(call: ToolCall, block: Json, details: Json): ToolResult {
  const output = contentText(block.content);
  if (!block.is_error) return { happened: details.interrupted !== true, output, exitCode: 0 };
  // Only a command that ran has an exit code, and only in this first line.
  const exit = call.kind === "shell" ? /^Exit code (\d+)\n?/.exec(output) : null;
  if (!exit || output.includes("killed while Claude Code was shutting down")) return { happened: false, output };
  return { happened: true, output: output.slice(exit[0].length), exitCode: Number(exit[1]) };
}

export function denial({ kind, name, target }: ToolCall): AgentEvent {
  // No pattern covers a compound command, whose parts are judged one by one.
  const program = kind === "shell" ? /^\s*([\w./-]+)(?:\s[^;&|`$<>\n]*)?$/.exec(target)?.[1] : undefined;
  return { type: "denial", tool: name, detail: target, rule: program ? `${name}(${program} *)` : name };
}
