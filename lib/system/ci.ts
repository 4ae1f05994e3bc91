import process from "node:process";

/** Whether this is a CI runner, whose minutes are paid for. */
export const isCi = (): boolean => !["", "0", "false"].includes(process.env.CI?.toLowerCase() ?? "");
