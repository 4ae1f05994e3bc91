import { delimiter, resolve } from "node:path";
import process from "node:process";
import { statOf } from "./files.ts";

function isExecutable(path: string): boolean {
  const stats = statOf(path);
  return stats !== undefined && stats.isFile() && (stats.mode & 0o111) !== 0;
}

/** The full path of a program on PATH. */
export function which(command: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return (command.includes("/") ? ["."] : folders).map((folder) => resolve(folder, command)).find(isExecutable);
}
