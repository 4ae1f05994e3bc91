// What a script imports. Each function takes its type and its documentation from the declarations that users get.
import type { Step } from "../../engine/loop/work.ts";
import { Host } from "./host.ts";
import type * as Api from "./ralph.d.ts";
import { readCommand, readLoop, readRunOptions, readSupervisorOptions, readText, sealed } from "./validation.ts";

function agentStep(kind: "work" | "generate", prompt: unknown, given: unknown): Step {
  const options = readRunOptions(`${kind}()`, given);
  Host.current.vet(options);
  return sealed({ kind, prompt: readText(`The prompt of ${kind}()`, prompt), options });
}

export const loop: typeof Api.loop = (config) => Host.current.register(readLoop(config));

export const work: typeof Api.work = (prompt, options) => agentStep("work", prompt, options);

export const generate: typeof Api.generate = (prompt, options) => agentStep("generate", prompt, options);

export const halt: typeof Api.halt = (reason) =>
  sealed({ kind: "halt", reason: readText("The reason of halt()", reason) });

export const supervisor: typeof Api.supervisor = (prompt, given) => {
  const text = readText("The prompt of supervisor()", prompt);
  const { every, ...options } = readSupervisorOptions(given);
  Host.current.vet(options);
  return { every, run: () => Host.current.runAgent(text, options) };
};

export const runPi: typeof Api.runPi = (prompt, given) => {
  const options = readRunOptions("runPi()", given);
  Host.current.vet(options);
  return Host.current.runAgent(readText("The prompt of runPi()", prompt), options);
};

export const runCommand: typeof Api.runCommand = (command, options) =>
  Host.current.runCommand(readCommand(command, options));
