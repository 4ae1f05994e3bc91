const TOKEN = /(?:[^\s"'\\;&|()<>`]|\\[^]|"(?:[^"\\]|\\[^])*"|'[^']*')+|[<>]+&?|[;&|()`\n]/g;
const SEPARATOR = /^[;&|`\n]$/;

/** Splits shell text into commands, each a list of unquoted words. A parenthesis is a command of its own. */
export function simpleCommands(script: string): string[][] {
  const commands: string[][] = [[]];
  let isRedirected = false;
  for (const [token] of script.replace(/\\\n/g, " ").replace(/(^|\s)#.*/g, "$1").matchAll(TOKEN)) {
    const isRedirection = /^[<>]/.test(token);
    if (token === "(" || token === ")") commands.push([token], []);
    else if (SEPARATOR.test(token)) commands.push([]);
    else if (!isRedirection && !isRedirected) commands[commands.length - 1].push(unquote(token));
    isRedirected = isRedirection;
  }
  return commands.filter((words) => words.length > 0);
}

function unquote(word: string): string {
  return word.replace(/"((?:[^"\\]|\\[^])*)"|'([^']*)'|\\([^])/g, "$1$2$3");
}
