export const MASK = "[masked]";

const SECRET_NAME =
  "(?:[A-Z\\d_]{0,60}(?:SECRET|PASSWORD|PASSWD|PASSPHRASE)[A-Z\\d_]{0,60}|[A-Z\\d_]{0,60}(?:TOKEN|APIKEY|CREDENTIALS?)|" +
  "[A-Z\\d_]{1,60}_(?:KEY|PASS|PWD|PAT|AUTH|DSN))(?:_\\d+)?";
const SECRET_VARIABLE = new RegExp(`^${SECRET_NAME}$`, "i");

/** As in `API_KEY=value`. A value that begins with `$`, `<` or a bracket only stands for one. */
const ASSIGNMENT = new RegExp(
  String.raw`\b(${SECRET_NAME}=)(?:"(?!\$)([^"\n]{4,})"|'([^'\n]{4,})'|(?![$<[{(=])([^\s"'\x60;&|<>]{4,}))`,
  "g",
);

const KEY_SHAPES = [
  /\bsk-(?=[\w-]{0,200}\d)[\w-]{20,}/,
  /\b[sr]k_(?:live|test)_\w{16,}/,
  /\b(?:gh[pousr]_|github_pat_)\w{30,}/,
  /\b(?:glpat|xox[abeprs]|xapp|pypi)-(?=[\w-]{0,200}\d)[\w-]{16,}/,
  /\b(?:npm|hf|gsk|xai)[_-][A-Za-z\d]{30,}/,
  /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/,
  /\bAIza[\w-]{35}/,
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\\n|[\w\s+/=:,]|-(?!-)){40,}(?:-----END [A-Z ]+-----)?/,
];

/** These are secrets in a log. In a project's files they are more often examples. */
const PASSING_SHAPES = [
  /\beyJ[\w-]{8,2000}\.eyJ[\w-]{8,}\.[\w-]{8,}/,
  /(?<=\b(?:Bearer|Authorization: (?:Basic|token)) )(?=[\w.~+/=-]{0,200}[\d=])[\w.~+/=-]{12,}/,
  /(?<=:\/\/[^\s/:@]{0,100}:)[^\s/@$]{3,200}(?=@)/,
];

/** Most text has none of these, and one quick search for them spares it the rest. */
const CUE =
  /[=@]|sk-|k_|gh._|github_pat|glpat|xox|xapp|pypi-|npm[_-]|hf[_-]|gsk|xai|AKIA|ASIA|AIza|-----|eyJ|Bearer|Authoriz/;

const SECRET_FILES = [
  /(?:^|\/)(?:\.env(?:\.[^/]+)?|[^/]+\.env|\.netrc|\.pgpass|\.pypirc|\.git-credentials|id_(?:rsa|dsa|ecdsa|ed25519))$/i,
  /\.(?:key|p12|pfx|jks|keystore|tfstate)$/i,
  /(?:^|[/._-])(?:creds|credentials|secrets|client_secret[^/]*|service[_-]?account[^/]*)\.(?:json|ya?ml|toml|ini|txt|csv)$/i,
  /(?:^|\/)\.?(?:credentials|secrets)$/i,
];
const PLACEHOLDER = /example|sample|template|\.dist\b|\.defaults?\b/i;

const anyOf = (patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "g");

const KEYS = anyOf(KEY_SHAPES);
const SHAPES = anyOf([...KEY_SHAPES, ...PASSING_SHAPES]);

/** To mask a path, or a short word such as "postgres", would garble every line that has it for another reason. */
const isWorthMasking = (value: string): boolean =>
  value.length >= 8 && !/^(?:[a-z]{1,11}$|[~.]?\/[\w.-]+\/[a-z\d./_-]*$)/.test(value);

/** Whether a new file is likely to hold secrets, by its name. */
export const isSecretFile = (path: string): boolean =>
  SECRET_FILES.some((name) => name.test(path)) && !PLACEHOLDER.test(path.split("/").at(-1)!);

/** Knows the secrets of one environment, and the shapes of anyone's. */
export class Secrets {
  /** The longest first, since one may hold another. */
  private values: string[] = [];

  constructor(env: Readonly<Record<string, string | undefined>>) {
    for (const [name, value = ""] of Object.entries(env)) if (SECRET_VARIABLE.test(name)) this.add(value);
  }

  /** Takes in the values that a command sets, as `API_KEY=value npm test` does. */
  addFrom(command: string): void {
    for (const [, , ...forms] of command.matchAll(ASSIGNMENT)) this.add(forms.join(""));
  }

  mask(text: string): string {
    const rest = this.values.reduce((masked, value) => masked.replaceAll(value, MASK), text);
    return CUE.test(rest) ? rest.replace(SHAPES, MASK).replace(ASSIGNMENT, `$1${MASK}`) : rest;
  }

  /** The keys in a file's text. A short password could be there by chance, and an example is no key. */
  keysIn(text: string): string[] {
    const known = this.values.filter((value) => value.length >= 12 && text.includes(value));
    return [...known, ...(text.match(KEYS) ?? []).filter((key) => !/example|x{8}|0{8}/i.test(key))];
  }

  private add(value: string): void {
    // Output is read line by line, so each line of a long key must be known by itself.
    const lines = value.split("\n").map((line) => line.trim()).filter(isWorthMasking);
    this.values = [...new Set([...this.values, ...lines])].sort((a, b) => b.length - a.length);
  }
}
