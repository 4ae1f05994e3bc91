import { once } from "node:events";
import { join } from "node:path";
import process from "node:process";
// @ts-types="@modelcontextprotocol/sdk/server/mcp"
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
// @ts-types="@modelcontextprotocol/sdk/server/stdio"
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
// @ts-types="@modelcontextprotocol/sdk/types"
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import manifest from "../../../package.json" with { type: "json" };
import { stop } from "../../core/loop/stop.ts";
import { RALPH_DIR } from "../../store/paths.ts";
import { projectDir } from "../../store/project.ts";
import { isFolder } from "../../system/files.ts";
import type { Call } from "../command.ts";
import { McpSession } from "./mcp_session.ts";
import { describeStatus } from "../commands/status.ts";

const count = (meaning: string): z.ZodOptional<z.ZodInt> => z.int().min(0).optional().describe(meaning);

const START = {
  description: "Begin a long task as a ralph loop, or carry on with a paused one. Returns the first iteration's " +
    "instructions. Follow them, then call ralph_done.",
  inputSchema: z.strictObject({
    name: z.string().describe(
      "The loop's name: letters, digits, - and _. Without taskContent, also a task file's path.",
    ),
    taskContent: z.string().trim().min(1).optional().describe(
      "A new loop's task in Markdown, with a `- [ ]` box for each step. Front matter `test_command: ...` names the " +
        "check that must pass. Leave it out to use the loop's existing task.",
    ),
    maxIterations: count("Pause after this many iterations. 50 by default; 0 is no cap."),
    itemsPerIteration: count("How many boxes to do in each iteration."),
    reflectEvery: count("Take stock after every this many iterations."),
    useSubagents: z.boolean().optional().describe("Run in the background, with a fresh agent for each box."),
    subagentAgent: z.string().optional().describe('The agent definition that those run as, or "default".'),
  }),
};

const DONE = {
  description: "End the present iteration of a ralph loop. ralph looks at the boxes and runs the check, then returns " +
    "the next iteration's instructions or the end.",
  inputSchema: z.object({
    message: z.string().optional().describe("Your closing words, with a marker such as <promise>COMPLETE</promise>."),
    changedFiles: z.array(z.string()).optional().describe("Outside git only: the files that you changed."),
  }),
};

const STATUS = {
  description: "Show the project's ralph loops and how far they are.",
  annotations: { readOnlyHint: true },
};

const answer = (text: string): CallToolResult => ({ content: [{ type: "text", text }] });

function addTools(server: McpServer, session: McpSession, dir: string): void {
  // A client that gave up on a slow check will call again. That call gets the same answer, and ends no iteration.
  let unheard: Promise<string> | undefined;

  server.registerTool("ralph_start", START, async (request) => {
    unheard = undefined;
    return answer(await session.start(request));
  });
  server.registerTool("ralph_done", DONE, async (words, { signal }) => {
    unheard ??= session.done(words);
    try {
      return answer(await unheard);
    } finally {
      if (!signal.aborted) unheard = undefined;
    }
  });
  server.registerTool(
    "ralph_status",
    STATUS,
    async () => answer(isFolder(join(dir, RALPH_DIR)) ? await describeStatus(dir) : "No loop has run here yet."),
  );
}

/** Serves the tools until the client goes. Standard output carries the protocol and nothing else. */
export async function mcp(call: Call): Promise<number> {
  const dir = projectDir(call.args[0]);
  const gone = new AbortController();
  const signal = AbortSignal.any([call.signal, gone.signal]);
  process.stdin.on("end", () => gone.abort(stop("paused", "the agent's chat was closed.", { headline: "Paused" })));

  const server = new McpServer({ name: "ralph", version: manifest.version });
  const session = new McpSession({ ...call, signal }, dir);
  addTools(server, session, dir);
  await server.connect(new StdioServerTransport());
  if (!signal.aborted) await once(signal, "abort");
  await session.closed();
  return signal.reason.exitCode;
}
