import type { AgentEvent } from "../core/stream/agent_event.ts";
import { contentText, type Json } from "./json.ts";
import type { ToolCall, ToolResult, ToolTable } from "./tool_calls.ts";

export const TOOL_CALLS: ToolTable = {
  Bash: ["shell", "command"],
  Read: ["read", "file_path"],
  Write: ["write", "file_path", "content"],
  Edit: ["edit", "file_path", "new_string"],
  NotebookEdit: ["edit", "notebook_path", "new_source"],
};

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
