import { listSome } from "../text/format.ts";

const REASONS = {
  yours: "yours",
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
