import assert from "node:assert/strict";

export function median(values: number[]): number {
  assert.ok(values.length > 0 && values.every(Number.isFinite), "A measure has no samples, or a sample is no number.");
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

export const ratio = (value?: number, base?: number): number | undefined =>
  value === undefined || base === undefined ? undefined : value / base;

/** How much more the large input costs than the small one, once the fixed cost is taken from both. */
export function growth({ fixed, small, large }: Record<"fixed" | "small" | "large", number>): number {
  assert.ok(small > fixed && large > fixed, "The cost of the input was lost in the noise. Try more --runs.");
  return (large - fixed) / (small - fixed);
}

/** One run, which gives one sample or many. */
export type Contender = () => Promise<number | number[]>;

type Medians<Field> = { [Name in keyof Field]: undefined extends Field[Name] ? number | undefined : number };

/** Each contender's median. They take turns, so that a change in the machine's load falls on all alike. */
export async function race<Field extends Record<string, Contender | undefined>>(
  rounds: number,
  field: Field,
): Promise<Medians<Field>> {
  const samples: Record<string, number[]> = {};
  for (let round = 0; round < rounds; round++) {
    for (const [name, contender] of Object.entries(field)) {
      if (contender) samples[name] = (samples[name] ?? []).concat(await contender());
    }
  }
  return Object.fromEntries(Object.entries(samples).map(([name, values]) => [name, median(values)])) as Medians<Field>;
}
