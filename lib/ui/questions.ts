import { once } from "node:events";
import process from "node:process";
import * as clack from "@clack/prompts";
import { UserError } from "../core/user_error.ts";
import { readLine } from "./read_line.ts";
import { isFancy, print } from "./terminal.ts";

export interface Questions {
  /** `problem` says what is wrong with an answer. An empty answer is `fallback`. */
  text(question: string, fallback: string, problem?: (answer: string) => string | undefined): Promise<string>;
  choose(question: string, choices: string[], fallback: string): Promise<string>;
  confirm(question: string, fallback: boolean): Promise<boolean>;
}

function answered<Answer>(answer: Answer | symbol | undefined): Answer {
  if (answer === undefined || typeof answer === "symbol") throw new UserError("Cancelled.", 130);
  return answer;
}

function richQuestions(signal: AbortSignal): Questions {
  // A prompt whose terminal has been closed never settles.
  const stopped = once(signal, "abort").then(() => undefined);
  const ask = async <Answer>(prompt: Promise<Answer | symbol>): Promise<Answer> =>
    answered<Answer>(await Promise.race([prompt, stopped]));
  return {
    text: async (message, fallback, problem) => {
      const validate = (answer: string | undefined): string | undefined =>
        answer ? problem?.(answer.trim()) : undefined;
      const prompt = clack.text({ message, placeholder: fallback, defaultValue: fallback, validate, signal });
      return (await ask<string>(prompt)).trim() || fallback;
    },
    choose: (message, choices, initialValue) =>
      ask<string>(
        clack.select({ message, options: choices.map((value) => ({ value })), initialValue, signal }),
      ),
    confirm: (message, initialValue) => ask<boolean>(clack.confirm({ message, initialValue, signal })),
  };
}

function plainQuestions(signal: AbortSignal): Questions {
  const text: Questions["text"] = async (question, fallback, problem) => {
    while (true) {
      const answer = answered<string>(await readLine(`${question}${fallback && ` [${fallback}]`} `, signal));
      const complaint = answer && problem?.(answer);
      if (!complaint) return answer || fallback;
      print(complaint);
    }
  };
  return {
    text,
    choose: (question, choices, fallback) =>
      text(
        `${question} (${choices.join(", ")})`,
        fallback,
        (answer) => choices.includes(answer) ? undefined : "Type one of those.",
      ),
    confirm: async (question, fallback) => {
      const problem = (answer: string): string | undefined =>
        /^(y|yes|n|no)$/i.test(answer) ? undefined : "Type y or n.";
      return /^y/i.test(await text(`${question} (y/n)`, fallback ? "y" : "n", problem));
    },
  };
}

/** Menus on a capable terminal, and plain prompts on a dumb one. */
export const questions = (signal: AbortSignal): Questions =>
  isFancy() && process.stdout.columns > 0 ? richQuestions(signal) : plainQuestions(signal);
