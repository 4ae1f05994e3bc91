// Which of a clone's remotes is which repository, where it has a fork and its upstream.
import { askGit, defaultRemote } from "../../system/git.ts";
import { pushRemoteOf } from "../../system/git_push.ts";
import type { Gh } from "./gh.ts";

const remotesOf = async (dir: string): Promise<string[]> => (await askGit(dir, ["remote"]) ?? "").split("\n");

/** Such as `team/app`, in lower case. */
async function repositoryOf(dir: string, remote: string): Promise<string | undefined> {
  const url = await askGit(dir, ["remote", "get-url", "--", remote]) ?? "";
  return /([^/:]+\/[^/]+?)(?:\.git)?\/?$/.exec(url)?.[1].toLowerCase();
}

/** A branch as a pull request names it: with its owner, where it is pushed to a fork of the repository that gh asks. */
export async function headOf(gh: Gh, branch: string): Promise<string> {
  if ((await remotesOf(gh.dir)).length < 2) return branch;
  const remote = await pushRemoteOf(gh.dir, branch);
  const pushedTo = remote && await repositoryOf(gh.dir, remote);
  if (!pushedTo) return branch;
  // A remote's address may be from before its repository was moved, so GitHub is asked for both owners.
  const ownerOf = async (...name: string[]): Promise<string | undefined> =>
    (await gh.ask<{ owner?: { login: string } }>(["repo", "view", ...name, "--json", "owner"]))?.owner?.login;
  const upstream = await ownerOf();
  const owner = await ownerOf(pushedTo) ?? pushedTo.split("/")[0];
  return upstream && upstream.toLowerCase() !== owner.toLowerCase() ? `${owner}:${branch}` : branch;
}

/** The remote that has a pull request's base. */
export async function remoteOfPull(dir: string, url: string): Promise<string> {
  for (const remote of await remotesOf(dir)) {
    if (url.toLowerCase().includes(`/${await repositoryOf(dir, remote)}/pull/`)) return remote;
  }
  return await defaultRemote(dir) ?? "origin";
}
