export interface MakeTarget {
  /** Its rules, and the variables that they use. */
  text: string;
  prerequisites: string[];
  recipe: string[];
}

interface Rule {
  targets: string[];
  prerequisites: string[];
  recipe: string[];
}

export interface Makefile {
  rules: Rule[];
  /** By variable, every line that assigns it. */
  assignments: Map<string, string[]>;
}

const ASSIGNMENT = /^(?:export |override )?\s*([\w.-]+)\s*(?::{1,2}|[?+!])?=/;
const RULE = /^([^\s:#][^:#]*)::?([^;#]*)(?:;(.*))?/;
const VARIABLE = /\$[({]([\w.-]+)[)}]/g;

export function parseMakefile(text: string): Makefile {
  const makefile: Makefile = { rules: [], assignments: new Map() };
  for (const line of text.replace(/\\\r?\n\s*/g, " ").split(/\r?\n/)) {
    const variable = ASSIGNMENT.exec(line)?.[1];
    const rule = RULE.exec(line);
    if (line.startsWith("\t")) {
      if (!/^\s*(?:@?#|$)/.test(line)) makefile.rules.at(-1)?.recipe.push(line.trim());
    } else if (variable) {
      makefile.assignments.set(variable, [...makefile.assignments.get(variable) ?? [], line.trim()]);
    } else if (rule) {
      const [, targets, prerequisites, inline] = rule;
      makefile.rules.push({
        targets: wordsOf(targets),
        prerequisites: wordsOf(prerequisites),
        recipe: inline ? [inline.trim()] : [],
      });
    }
  }
  return makefile;
}

export function defaultTarget({ rules, assignments }: Makefile): string | undefined {
  const chosen = assignments.get(".DEFAULT_GOAL")?.at(-1)?.split("=")[1].trim();
  return chosen ?? rules.flatMap(({ targets }) => targets).find((name) => !/^\.|%/.test(name));
}

export function findTarget({ rules, assignments }: Makefile, name: string): MakeTarget | undefined {
  const own = rules.filter(({ targets }) => targets.includes(name));
  if (own.length === 0) return undefined;
  const prerequisites = own.flatMap((rule) => rule.prerequisites);
  const recipe = own.flatMap((rule) => rule.recipe);

  // A Set's loop also visits what is added on the way, so variables of variables are found.
  const lines = new Set([`${name}: ${prerequisites.join(" ")}`.trim(), recipe.join("\n")]);
  for (const line of lines) {
    for (const [, variable] of line.matchAll(VARIABLE)) assignments.get(variable)?.forEach((found) => lines.add(found));
  }
  return { text: [...lines].join("\n").trim(), prerequisites, recipe };
}

function wordsOf(text: string): string[] {
  return text.match(/\S+/g) ?? [];
}
