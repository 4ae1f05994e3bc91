import { setTimeout as sleep } from "node:timers/promises";

/** Waits for a condition and returns its value. The limit is only there so that a failing test ends. */
export async function until<Value>(
  condition: () => Value | Promise<Value>,
  what: string | (() => string) = String(condition),
  limitMs = 90_000,
): Promise<NonNullable<Exclude<Value, false>>> {
  const deadline = Date.now() + limitMs;
  while (true) {
    const value = await condition();
    if (value) return value as NonNullable<Exclude<Value, false>>;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for: ${typeof what === "string" ? what : what()}`);
    await sleep(25);
  }
}
