// The git config that makes an agent's pushes to the project's remotes fail. No hook has a part in it, so neither
// --no-verify nor a project's own hooks get in the way.
import { posix } from "node:path";
import type { ConfigEntry } from "./git_setup.ts";

/** Git names the transport or the value that it rejects, and that is how the agent learns why. */
const REFUSAL = "ralph-refuses-pushes-to-the-remotes-of-this-project";

/** Only `git push` reads this setting, and it stops at a value that is no boolean. */
export const REFUSE_EVERY_PUSH = `[push]\nfollowTags = ${REFUSAL}\n`;

const NAME_CHARACTERS = [..."abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."];

export interface PushPlaces {
  root: string;
  /** The git folder that all worktrees share, with no link in its path. */
  commonDir: string;
  /** A file that holds `REFUSE_EVERY_PUSH`. */
  everyPushFile: string;
}

const quoted = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;

const entriesLike = (config: ConfigEntry[], key: RegExp): ConfigEntry[] =>
  config.filter((entry) => key.test(entry.key) && entry.value !== "");

const isRelative = (url: string): boolean => !/^[/~]|^[^/]*:/.test(url);

const stemOf = (url: string): string => url.replace(/(?<=[^/])\/*(?:\.git)?\/*$/, "");

/** A branch may name an address in place of a remote, as after `gh pr checkout`. */
const remoteUrls = (config: ConfigEntry[]): string[] =>
  [
    ...entriesLike(config, /^remote\..+\.(?:push)?url$/),
    ...entriesLike(config, /^branch\..+\.(?:push)?remote$/).filter(({ value }) => value.includes(":")),
  ].map(({ value }) => value);

/** The address, and what the user's own rules make of it. */
function withRewrites(url: string, config: ConfigEntry[]): string[] {
  const rules = entriesLike(config, /^url\..+\.(?:push)?insteadof$/).filter(({ value }) => url.startsWith(value));
  return [
    url,
    ...rules.map(({ key, value }) => key.slice("url.".length, key.lastIndexOf(".")) + url.slice(value.length)),
  ];
}

/** Git matches the start of an address and takes the longest match. So each longer name gets a rule that changes nothing. */
function refusingAddresses(urls: string[]): string[] {
  const refused = new Set(urls.map(stemOf).flatMap((stem) => [stem, `${stem}.git`]));
  const longer = [...refused].flatMap((url) => NAME_CHARACTERS.map((character) => url + character));
  return [
    `[protocol "${REFUSAL}"]\nallow = never`,
    ...[...refused].map((url) => `[url "${REFUSAL}::"]\npushInsteadOf = ${quoted(url)}`),
    ...longer.filter((url) => !refused.has(url)).map((url) => `[url ${quoted(url)}]\npushInsteadOf = ${quoted(url)}`),
  ];
}

/**
 * Git does not rewrite a `pushurl`, and prefers the user's rule for the same address. A relative path means something
 * else in each repository.
 */
function escapesRewriting(urls: string[], config: ConfigEntry[]): boolean {
  const starts = entriesLike(config, /^url\..+\.pushinsteadof$/).map(({ value }) => value);
  const hasOwnRule = (url: string): boolean =>
    starts.some((start) => url.startsWith(start) && start.startsWith(stemOf(url)));
  return entriesLike(config, /^remote\..+\.pushurl$/).length > 0 || urls.some(isRelative) || urls.some(hasOwnRule);
}

/** `places` are patterns for git folders, from the one that all worktrees share. */
function refusingRepositories(places: string[], { commonDir, everyPushFile }: PushPlaces): string[] {
  const folder = commonDir.replace(/[*?[\\]/g, "\\$&");
  return places.map((place) => `[includeIf ${quoted(`gitdir:${folder}${place}`)}]\npath = ${quoted(everyPushFile)}`);
}

/**
 * A config file that refuses a push to the addresses of the remotes and submodules, from any repository, and every push
 * from a submodule. Where that is not enough, it also refuses every push from the project's own repository. Nothing
 * where there is no address.
 */
export function pushRules(config: ConfigEntry[], places: PushPlaces): string | undefined {
  const urls = remoteUrls(config);
  const submodules = entriesLike(config, /^submodule\..+\.url$/).map(({ value }) => value);
  if (urls.length + submodules.length === 0) return undefined;
  const addresses = [...urls, ...submodules].flatMap((url) => withRewrites(url, config))
    .map((url) => isRelative(url) ? posix.join(places.root, url) : url.replace(/^file:\/\//, ""))
    .flatMap((url) => url.startsWith("/") ? [url, `file://${url}`] : [url]);
  const sections = [
    ...refusingAddresses(addresses),
    ...refusingRepositories(["/modules/", "/worktrees/*/modules/"], places),
    ...escapesRewriting(urls, config) ? refusingRepositories(["", "/worktrees/*"], places) : [],
  ];
  return `${sections.join("\n")}\n`;
}
