// Lines of Claude Code's stream, with the fields that the real program sends around the content.

const SESSION = "00000000-0000-4000-8000-000000000000";
const ENVELOPE = {
  parent_tool_use_id: null,
  session_id: SESSION,
  uuid: SESSION,
  timestamp: "2026-01-01T00:00:00.000Z",
};

const FILE_TEXT = "1\texport const answer = compute(input);\n".repeat(8);
const TEST_COMMAND = "npm test -- --changed";
const TEST_OUTPUT = "12 passed, 0 failed";

export const SHELL_BYTES_PER_TURN = TEST_COMMAND.length + TEST_OUTPUT.length;
export const EVENTS_PER_TURN = 10;
export const RESULT_TOKENS = 777;

export const INIT = JSON.stringify({ type: "system", subtype: "init", session_id: SESSION, model: "scripted" });

export const RESULT = JSON.stringify({
  type: "result",
  subtype: "success",
  is_error: false,
  result: "Finished.",
  total_cost_usd: 0.25,
  usage: { input_tokens: RESULT_TOKENS, output_tokens: 1 },
});

function assistant(block: object, tokens: number): string {
  const usage = { input_tokens: 5, cache_creation_input_tokens: 0, cache_read_input_tokens: tokens, output_tokens: 1 };
  const message = { id: "msg_1", type: "message", role: "assistant", model: "scripted", content: [block], usage };
  return JSON.stringify({ type: "assistant", message, ...ENVELOPE });
}

function toolCall(id: string, name: string, input: object, output: string, tokens: number): string[] {
  const message = { role: "user", content: [{ tool_use_id: id, type: "tool_result", content: output }] };
  return [
    assistant({ type: "tool_use", id, name, input }, tokens),
    JSON.stringify({ type: "user", message, ...ENVELOPE }),
  ];
}

export const say = (text: string, tokens = 10_000): string => assistant({ type: "text", text }, tokens);

export const readCall = (content: string): string[] =>
  toolCall("toolu_read", "Read", { file_path: "large.txt" }, content, 20_000);

/** The context climbs and falls back, so that it is logged often and never rotates the agent. */
function turn(number: number): string[] {
  const tokens = 20_000 + number % 200 * 200;
  const file_path = `src/module_${number}.ts`;
  const call = (name: string, input: object, output: string): string[] =>
    toolCall(`toolu_${name}_${number}`, name, input, output, tokens);
  return [
    assistant({ type: "thinking", thinking: "The tests say what this module has to return." }, tokens),
    say(`Now module ${number}: I will read it, make the change and run its tests.`, tokens),
    ...call("Grep", { pattern: "compute" }, file_path),
    ...call("Read", { file_path }, FILE_TEXT),
    ...call("Edit", { file_path, old_string: "compute(", new_string: "measure(" }, "The file has been updated."),
    ...call("Bash", { command: TEST_COMMAND }, TEST_OUTPUT),
  ];
}

export const turns = (count: number): string =>
  Array.from({ length: count }, (_, index) => `${turn(index + 1).join("\n")}\n`).join("");
