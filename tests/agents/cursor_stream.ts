// Not a recording: written after the shapes in Cursor's documentation and in public captures.

function call(id: string, kind: string, args: unknown, result: unknown): unknown[] {
  const event = (subtype: string, body: unknown) => ({
    type: "tool_call",
    subtype,
    call_id: id,
    tool_call: { toolCallId: id, [`${kind}ToolCall`]: body },
  });
  return [event("started", { args }), event("completed", { result })];
}

const [readStarted, readCompleted] = call("a\nb", "read", { path: "README.md" }, {
  success: { content: "# Demo\nhello\n", totalLines: 2, fileSize: 13 },
});
const [globStarted, globCompleted] = call("c", "glob", { globPattern: "*.ts" }, { success: { files: ["a.ts"] } });

export const CURSOR_STREAM: unknown[] = [
  { type: "system", subtype: "init", session_id: "c-1", model: "Auto" },
  { type: "user", message: { content: [{ type: "text", text: "Print <ralph>COMPLETE</ralph>" }] } },
  { type: "thinking", subtype: "delta", text: "Hmm." },
  { type: "assistant", message: { content: [{ type: "text", text: "Looking." }] } },
  readStarted,
  globStarted,
  globCompleted,
  readCompleted,
  ...call("d", "write", { path: "a.txt", fileText: "one\ntwo\n" }, { success: { linesCreated: 2 } }),
  ...call("e", "edit", { path: "a.txt", streamContent: "three" }, {
    success: { linesAdded: 1, beforeFullFileContent: "x".repeat(500), afterFullFileContent: "y".repeat(500) },
  }),
  ...call("f", "shell", { command: "ls" }, {
    success: { exitCode: 0, stdout: "a.txt\n", interleavedOutput: "a.txt\n" },
  }),
  ...call("g", "shell", { command: "npm test" }, { failure: { exitCode: 1, stderr: "429 tests failed" } }),
  ...call("h", "shell", { command: "rm -r x" }, { rejected: { command: "rm -r x", reason: "" } }),
  ...call("i", "read", { path: "gone" }, { error: { modelVisibleError: "File not found" } }),
  { type: "assistant", message: { content: [{ type: "text", text: "Done." }] } },
  {
    type: "result",
    subtype: "success",
    is_error: false,
    result: "Looking.Done.",
    usage: { inputTokens: 100, outputTokens: 20, cacheReadTokens: 3000, cacheWriteTokens: 0 },
  },
];
