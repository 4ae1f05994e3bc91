// A small file can keep a parser busy for ever or fill the memory, so documents are read by a second ralph.
import { Buffer } from "node:buffer";
import { once } from "node:events";
import { resolve } from "node:path";
import { Worker } from "node:worker_threads";
import { formatDuration, MINUTE } from "../../core/text/duration.ts";
import { messageOf, UserError } from "../../core/user_error.ts";
import { runCommand } from "../../system/command.ts";
import { selfCommand } from "../../system/self.ts";
import type { DocumentText } from "./document.ts";
import { extract, SHORTEN } from "./extract.ts";

const TIME_LIMIT = MINUTE;
const MEMORY_LIMIT = 1024 * 1024 * 1024;

/** It needs a thread of its own, since a busy parser lets no timer run. */
const MEMORY_WATCH = `setInterval(() => {
  if (process.memoryUsage().rss > ${MEMORY_LIMIT}) process.kill(process.pid, "SIGKILL");
}, 25)`;

type Answer = DocumentText | { problem: string };

/** The second ralph's side: its answer, as one line. */
export async function answerAbout(path: string): Promise<string> {
  await once(new Worker(MEMORY_WATCH, { eval: true }), "online");
  const answer: Answer = await extract(path).catch((error) => ({ problem: messageOf(error) }));
  return JSON.stringify(answer);
}

export async function readDocument(file: string, signal: AbortSignal): Promise<DocumentText> {
  const printed: Buffer[] = [];
  const { exitCode, timedOut, output } = await runCommand([...selfCommand(), "__extract", resolve(file)], {
    cwd: "/",
    timeout: TIME_LIMIT,
    killGrace: 0,
    signal,
    onOutput: (chunk, stream) => stream === "stdout" && printed.push(chunk),
  });
  signal.throwIfAborted();
  const refusal = (problem: string): UserError => new UserError(`Cannot import ${file}: ${problem}`);
  if (timedOut) throw refusal(`it could not be read in ${formatDuration(TIME_LIMIT)}. ${SHORTEN}`);
  if (exitCode === null) throw refusal(`it unpacks to more than ralph can hold in memory. ${SHORTEN}`);
  if (exitCode !== 0) throw refusal(`the reader failed: ${output.trim()}`);
  // A library may have printed something first.
  const answer: Answer = JSON.parse(Buffer.concat(printed).toString().trimEnd().split("\n").at(-1)!);
  if ("problem" in answer) throw refusal(answer.problem);
  return answer;
}
