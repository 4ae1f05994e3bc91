// Finds the listed model that is most like one which a price table lacks. Only names are compared.

/** "claude-opus-4-5" is version 4.5 of the line "opus", in the family "claude". */
interface ModelName {
  family: string;
  line: string[];
  version?: number;
}

export interface ListedModel {
  id: string;
  /** What some usual call costs. */
  price: number;
}

const VERSION = /(?<![\d.])(\d{1,2})(?:[.-](\d{1,2}))?(?![\db])/;
const SAYS_NOTHING = ["latest", "preview"];

function readName(id: string): ModelName {
  const [family = "", ...words] = id.match(/\d+b\b|[a-z]+/g) ?? [];
  const [, major, minor = "0"] = VERSION.exec(id) ?? [];
  const line = words.filter((word) => !SAYS_NOTHING.includes(word)).sort();
  return { family, line, version: major === undefined ? undefined : Number(`${major}.${minor}`) };
}

/** Tables seldom mark a model as retired. It counts as that once its line has a newer one, or its family is two versions on. */
function isRetired({ line, version }: ModelName, family: ModelName[]): boolean {
  if (version === undefined) return false;
  return family.some(({ line: otherLine, version: other = 0 }) =>
    Math.floor(other) - Math.floor(version) >= 2 || (other > version && otherLine.join() === line.join())
  );
}

const differingWords = (a: ModelName, b: ModelName): number =>
  new Set(a.line).symmetricDifference(new Set(b.line)).size;

/** The most alike by its line, then the newest, then the dearest. Returns undefined if none is of the same family. */
export function nearestModel<Model extends ListedModel>(id: string, listed: Model[]): Model | undefined {
  const wanted = readName(id);
  const family = listed.map((model) => ({ model, ...readName(model.id) })).filter(({ family }) =>
    family === wanted.family
  );
  const current = family.filter((name) => !isRetired(name, family));
  current.sort((a, b) =>
    differingWords(a, wanted) - differingWords(b, wanted) || (b.version ?? 0) - (a.version ?? 0) ||
    b.model.price - a.model.price
  );
  return current.at(0)?.model;
}
