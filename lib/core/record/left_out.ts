import { listSome } from "../text/format.ts";

const REASONS = {
  yours: "yours",
  unclear: "may be yours",
  ignored: "ignored at the start",
  secret: "likely secret",
  huge: "over 10 MB",
};

/** A file, or an ignored folder, that ralph keeps out of its commits and pushes. */
export interface LeftOut {
  path: string;
  reason: keyof typeof REASONS;
}

/** As in ".env (likely secret); a.txt, b.txt (yours)". */
export const describeLeftOut = (files: readonly LeftOut[]): string =>
  [...Map.groupBy(files, ({ reason }) => reason)]
    .map(([reason, alike]) => `${listSome([...new Set(alike.map(({ path }) => path))])} (${REASONS[reason]})`)
    .join("; ");

export const describeUsersCommitted = ({ commit, files }: { commit: string; files: string[] }): string =>
  `${commit.slice(0, 7)} holds your uncommitted changes to ${listSome(files)}`;
