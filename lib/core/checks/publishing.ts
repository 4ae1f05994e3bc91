import { checkDefinition } from "./check_definition.ts";
import { shellTokens } from "./shell_words.ts";

/** A whole word, or a script's name such as `docs:deploy`, `gh-deploy` or `./deploy.sh`. `tests/deploy` is neither. */
const PUBLISHING = /^(?:(?:\w[\w-]*[:-])?(?:publish|deploy)(?::[\w:-]+)?|push|\S*\b(?:publish|deploy)\.sh)$/;

/** The word by which a command, or a script or target that it leads to, seems to send the project somewhere. */
export function publishingWord(command: string, read: (path: string) => string | undefined): string | undefined {
  const own = shellTokens(command)?.map(({ text }) => text) ?? [];
  const reached = checkDefinition(command, read).steps.flatMap(({ words }) => words);
  return [...own, ...reached].find((word) => PUBLISHING.test(word));
}
