// What ssh's settings call for in a sandbox.
import fs from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, resolve } from "node:path";
import process from "node:process";
import { isFile, isWithin, statOf } from "../files.ts";

const SYSTEM_CONFIG = "/etc/ssh/ssh_config";

const usersFolder = (): string => join(homedir(), ".ssh");

const withHome = (path: string): string => path.replace(/^(?:~|%d)(?=\/)/, homedir());

/** The arguments of each line of `text` that begins with `keyword`. */
function argumentsOf(keyword: string, text: string): string[] {
  return [...text.matchAll(new RegExp(String.raw`^[ \t]*${keyword}[ \t=]+([^#\r\n]*)`, "gim"))]
    .flatMap(([, words]) => words.match(/"[^"]*"|\S+/g) ?? [])
    .map((word) => withHome(word.replaceAll('"', "")));
}

/** The text of the system's and the user's settings, and of all that they include, by real path. */
function readConfigs(): Map<string, string> {
  const configs = new Map<string, string>();
  function read(path: string, folder: string): void {
    if (!isFile(path) || configs.has(fs.realpathSync(path))) return;
    try {
      const text = fs.readFileSync(path, "utf8");
      configs.set(fs.realpathSync(path), text);
      const included = argumentsOf("Include", text).flatMap((pattern) => fs.globSync(resolve(folder, pattern)));
      for (const other of included) read(other, folder);
    } catch {
      // Then ssh cannot read the file either.
    }
  }
  for (const path of [SYSTEM_CONFIG, join(usersFolder(), "config")]) read(path, dirname(path));
  return configs;
}

/** ssh refuses settings that belong to neither the user nor root, and in a user namespace root's files are nobody's. */
export function rootsSshConfigs(): string[] {
  return process.getuid?.() === 0 ? [] : [...readConfigs().keys()].filter((path) => statOf(path)?.uid === 0);
}

/** ssh exits if it cannot make the socket of a shared connection. A folder that also holds the keys is left out. */
export const sshSocketFolders = (): string[] =>
  [...readConfigs().values()].flatMap((text) => argumentsOf("ControlPath", text)).filter(isAbsolute).map(dirname)
    .filter((folder) => !isWithin(folder, usersFolder()));
