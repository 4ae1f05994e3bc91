/** What a box changed. In `format`, only comments and layout did. */
export const KINDS = ["code", "tests", "dependencies", "config", "docs", "format"] as const;
export type Kind = typeof KINDS[number];
