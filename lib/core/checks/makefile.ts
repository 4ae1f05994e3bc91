export interface MakeTarget {
  /** Its rules, and the variables that they use. */
  text: string;
  prerequisites: string[];
  /** With the variables filled in. */
  recipe: { command: string; ignoresFailure: boolean }[];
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
  shellFlags: string[];
}

const ASSIGNMENT = /^(?:export |override )?\s*([\w.-]+)\s*(?::{1,2}|[?+!])?=/;
const RULE = /^([^\s:#][^:#]*)::?([^;#]*)(?:;(.*))?/;
const VARIABLE = /\$[({]([\w.-]+)[)}]/g;

export function parseMakefile(text: string): Makefile {
  const makefile: Makefile = { rules: [], assignments: new Map(), shellFlags: [] };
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
  makefile.shellFlags = wordsOf(expand("$(SHELL) $(.SHELLFLAGS)", makefile.assignments));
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
  const ignoresAll = rules.some(({ targets, prerequisites: only }) =>
    targets.includes(".IGNORE") && (only.length === 0 || only.includes(name))
  );
  return {
    text: [...lines].join("\n").trim(),
    prerequisites: wordsOf(expand(prerequisites.join(" "), assignments)),
    recipe: recipe.map((line) => expand(line, assignments)).map((line) => ({
      command: line.replace(/^[@+\s-]+/, "").replaceAll("$$", "$"),
      ignoresFailure: ignoresAll || /^[@+\s]*-/.test(line),
    })),
  };
}

/** A variable that the file does not set stays, as the shell would write it. `outer` are those being filled in. */
function expand(text: string, assignments: Makefile["assignments"], outer: string[] = []): string {
  return text.replace(VARIABLE, (_, name: string) => {
    const lines = outer.includes(name) ? undefined : assignments.get(name);
    if (!lines) return name === "MAKE" ? "make" : `\${${name}}`;
    const last = Math.max(0, lines.findLastIndex((line) => !/^[^=]*[+?]=/.test(line)));
    const values = lines.slice(last).map((line) => line.replace(ASSIGNMENT, "").replace(/#.*/, "").trim());
    return expand(values.join(" "), assignments, [...outer, name]);
  });
}

function wordsOf(text: string): string[] {
  return text.match(/\S+/g) ?? [];
}
