// A stand-in for Claude Code, made of shell. Each step below is a line of it, and any other shell line is a step too.
// In a step, $N is the launch's number and $AGENT a folder outside the project for the test's own files.
import { shellQuote } from "../../lib/core/text/plain_text.ts";

export type Script = string[];

export const emit = (event: object) => `printf '%s\\n' ${shellQuote(JSON.stringify(event))}`;

const assistant = (content: object[], tokens?: number) =>
  emit({ type: "assistant", message: { model: "scripted", content, usage: tokens && { input_tokens: tokens } } });

let calls = 0;

/** A tool call: its start, and its result. Other steps can go between the two. */
export function toolCall(name: string, input: object, content = "", isError = false) {
  const id = `call_${calls++}`;
  const result = { type: "tool_result", tool_use_id: id, content, is_error: isError };
  return [assistant([{ type: "tool_use", id, name, input }]), emit({ type: "user", message: { content: [result] } })];
}

export const say = (text: string) => assistant([{ type: "text", text }]);
export const claim = say("<ralph>COMPLETE</ralph>");
export const context = (tokens: number) => assistant([{ type: "thinking", thinking: "" }], tokens);

// These three only report a tool call. They do nothing.
export const reportRead = (path: string, content: string) => toolCall("Read", { file_path: path }, content).join("\n");
export const reportWrite = (path: string, content = "x\n") =>
  toolCall("Write", { file_path: path, content }).join("\n");
export const reportShell = (command: string, exitCode = 0, output = "") =>
  toolCall("Bash", { command }, exitCode ? `Exit code ${exitCode}\n${output}` : output, exitCode !== 0).join("\n");

export const result = (usd = 0.01) =>
  emit({ type: "result", subtype: "success", is_error: false, total_cost_usd: usd }) + "; answered=1";

/** Ends the launch as Claude does at its five-hour limit. `resetsAt` is in Unix seconds. */
export function usageLimit(resetsAt?: number) {
  const text = "You've hit your 5-hour limit";
  const limit = { api_error: "usage_limit_reached", api_error_status: 429 };
  return [
    emit({ type: "rate_limit_event", rate_limit_info: { status: "rejected", resetsAt, rateLimitType: "five_hour" } }),
    emit({
      type: "assistant",
      error: "rate_limit",
      ...limit,
      message: { model: "<synthetic>", content: [{ type: "text", text }] },
    }),
    emit({ type: "result", subtype: "success", is_error: true, result: text, total_cost_usd: 0, ...limit }),
    "exit 1",
  ].join("\n");
}

/** Reports how full the five-hour window is. `seconds` from now it resets, so the project must link `date`. */
export const allowance = (used: number, seconds: number) =>
  emit({
    type: "rate_limit_event",
    rate_limit_info: { unifiedWindows: { five_hour: { utilization: used, resetsAt: 1 } } },
  })
    .replace('"resetsAt":1', `"resetsAt":'$(($(date +%s) + ${seconds}))'`);

/** Changes a file with a sed script. */
export const edit = (file: string, script: string) =>
  `sed ${shellQuote(script)} ${shellQuote(file)} > "$AGENT/edit.$$" && cat "$AGENT/edit.$$" > ${shellQuote(file)}`;

/** Lets a tick stand without a change. */
export const already = `{ [ -z "$ALREADY" ] || printf '%s\\n' "$ALREADY"; }`;

/** Ticks the first open box, and says nothing. */
export const onlyTick = (file = "RALPH_TASK.md") =>
  `awk '!done && sub(/\\[ \\]/, "[x]") { done = 1 } 1' ${shellQuote(file)} > "$AGENT/edit.$$" && ` +
  `cat "$AGENT/edit.$$" > ${shellQuote(file)}`;

/** Ticks the box whose line holds `word`. */
export const tickBox = (word: string, file = "RALPH_TASK.md") =>
  `${edit(file, `/${word}/s/\\[ \\]/[x]/`)} && ${already}`;

export const tick = (file?: string) => `${onlyTick(file)} && ${already}`;

export const tickAll = (file = "RALPH_TASK.md") => `${edit(file, "s/\\[ \\]/[x]/")} && ${already}`;

/** A change that counts as progress. */
export const change = `echo "$N" >> work.txt`;
export const commit = `git add -A && git commit -qm "ralph: launch $N"`;
export const hang = "sleep 600 & wait";

/** Waits for a message from ralph, keeps it in $AGENT/messages, and echoes it as Claude does on delivery. */
export const receive =
  `IFS= read -r line; printf '%s\\n' "$line" >> "$AGENT/messages"; printf '%s,"isReplay":true}\\n' "\${line%?}"`;

/** Lets the test know that the agent got this far: see `TestProject.reached`. */
export const reach = (name: string) => `echo $$ > "$AGENT/mark.tmp$$" && mv "$AGENT/mark.tmp$$" "$AGENT/${name}"`;

/** Holds the agent until the test calls `TestProject.release`. */
export const waitFor = (name: string) => `until [ -e "$AGENT/${name}" ]; do sleep 0.05; done`;

/** Prints a recording of the real CLI in place of the rest of this launch. */
export function replay(name: string, exitCode = 0) {
  const path = new URL(`../fixtures/recordings/claude/${name}.jsonl`, import.meta.url).pathname;
  return `cat ${shellQuote(path)}; exit ${exitCode}`;
}

/** The program. Launch N follows the Nth script, and the last one repeats. `plain` is for --agent-command. */
export function agentProgram(folder: string, scripts: Script[], plain: boolean) {
  const cases = scripts.map((steps, index) =>
    `${index + 1 === scripts.length ? "*" : index + 1})\n${steps.join("\n")}\n;;`
  );
  const init = `printf '{"type":"system","subtype":"init","session_id":"%s","model":"scripted"}\\n' "$session"`;
  const text = "<ralph>ALREADY: it is a test</ralph>";
  const said = plain ? text : JSON.stringify({ type: "assistant", message: { content: [{ type: "text", text }] } });
  return `#!/bin/sh
[ "$1" != --version ] || { echo "0.0.0 (scripted)"; exit 0; }
AGENT=${shellQuote(folder)}
ALREADY=${shellQuote(said)}
N=$(ls "$AGENT/launches" | wc -l); N=$((N + 1))
until mkdir "$AGENT/launches/$N" 2>/dev/null; do N=$((N + 1)); done
session="session-$N"
for argument; do case $argument in --resume=*) session=\${argument#*=} ;; esac; done
printf '%s\\n' "$@" > "$AGENT/launches/$N/args"
echo $$ > "$AGENT/launches/$N/pid"
PROMPT="$AGENT/launches/$N/prompt"
${plain ? 'cat > "$PROMPT"' : `IFS= read -r line; printf '%s\\n' "$line" > "$PROMPT"\n${init}`}
case $N in
${cases.join("\n")}
esac
${plain ? "exit 0" : `[ -n "$answered" ] || { ${result()}; }`}
`;
}
