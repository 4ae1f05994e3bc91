import { shellTokens } from "./shell_words.ts";

/** A whole word, or a script's name such as `docs:deploy`, `gh-deploy` or `./deploy.sh`. `tests/deploy` is neither. */
const PUBLISHING = /^(?:(?:\w[\w-]*[:-])?(?:publish|deploy)(?::[\w:-]+)?|push|\S*\b(?:publish|deploy)\.sh)$/;

/** The word by which a command seems to send the project somewhere. What its scripts do is not looked at. */
export const publishingWord = (command: string): string | undefined =>
  shellTokens(command)?.map(({ text }) => text).find((word) => PUBLISHING.test(word));
