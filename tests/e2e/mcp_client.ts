import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import process from "node:process";
import { createInterface } from "node:readline";
import { RALPH, type TestProject } from "../support/project.ts";
import { until } from "../support/until.ts";

/** Starts `ralph mcp` and speaks to it line by line, so that anything else on its output fails the test. */
export async function connect(project: TestProject, env: Record<string, string> = {}) {
  const server = spawn(RALPH, ["mcp", project.dir], { cwd: project.home, env: { ...project.env, ...env } });
  const closed = once(server, "close");
  const lines: string[] = [];
  let id = 0;
  server.stdin.on("error", () => {});
  createInterface(server.stdout).on("line", (line) => lines.push(line));

  const notify = (method: string, params: object, id?: number) =>
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
  function send(method: string, params: object) {
    notify(method, params, ++id);
    return id;
  }
  async function ask(method: string, params: object) {
    const asked = send(method, params);
    const find = () => lines.map((line) => JSON.parse(line)).find((message) => message.id === asked);
    return (await until(find, `an answer to ${method}`, 60_000)).result;
  }
  async function use(name: string, args: object, fails: boolean): Promise<string> {
    const { content: [{ text }], isError = false } = await ask("tools/call", { name, arguments: args });
    assert.equal(isError, fails, text);
    return text;
  }
  /** Closes its input, or sends a signal, and returns the exit code. */
  async function close(signal?: NodeJS.Signals) {
    if (signal) process.kill(server.pid!, signal);
    else server.stdin.end();
    return (await closed)[0];
  }

  project.defer(() => server.kill("SIGKILL") && closed);
  await ask("initialize", {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "test", version: "1" },
  });
  notify("notifications/initialized", {});
  return {
    ask,
    send,
    notify,
    close,
    call: (name: string, args = {}) => use(name, args, false),
    refusal: (name: string, args = {}) => use(name, args, true),
  };
}
