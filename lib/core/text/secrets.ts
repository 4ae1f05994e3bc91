export const MASK = "[masked]";

const SECRET_NAME = String.raw`(?:\w{0,60}(?:SECRET|PASSWORD|PASSWD|PASSPHRASE|WEBHOOK)\w{0,60}|` +
  String.raw`\w{0,60}(?:TOKEN|APIKEY|CREDENTIALS?)|\w{1,60}[_-](?:KEY|PASS|PWD|PAT|AUTH|DSN))(?:_\d+)?`;
const SECRET_VARIABLE = new RegExp(`^${SECRET_NAME}$`, "i");

/** As in `API_KEY=value`, `"token": "value"` or `--password value`. A value that begins with `$` or a bracket stands for one. */
const ASSIGNMENT = new RegExp(
  String.raw`(?<!\w)(${SECRET_NAME}(?:["']?[ \t]{0,40}[=:][ \t]{0,40}|(?<=--[\w-]+|\baws_\w+) ))` +
    String.raw`(?:"(?!\$)([^"\n]{4,})"|'([^'\n]{4,})'|(?![$[{(=])([^\s"'\x60;&|<>]{4,}))`,
  "gi",
);

const KEY_SHAPES = [
  /\b(?:sk|glpat|xox[abeprs]|xapp|pypi)-(?=[\w-]{0,200}?[A-Za-z\d]{16})[\w-]{20,}/,
  /\b(?:[sr]k_live|[sr]k_test|whsec)_\w{16,}/,
  /\b(?:gh[pousr]_|github_pat_)\w{30,}/,
  /\b(?:npm|hf|gsk|xai)[_-][A-Za-z\d]{30,}/,
  /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/,
  /\bAIza[\w-]{35}/,
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\\n|[\w\s+/=:,]|-(?!-)){40,}(?:-----END [A-Z ]+-----)?/,
];

/** One that begins with `$` stands for a password, and digits before `?` or `#` are a port. It may hold an `@` itself. */
const URL_PASSWORD = /(?<=:\/\/[^\s/:@]{0,100}:)(?!\$|\d*[?#])[^\s/"'<>]{1,200}(?=@)/;

/** These are secrets in a log. In a project's files they are more often examples. */
const PASSING_SHAPES = [
  /\beyJ[\w-]{8,2000}\.eyJ[\w-]{8,}\.[\w-]{8,}/,
  /(?<=\b(?:Bearer|Authorization: (?:Basic|token)) )(?=[\w.~+/=-]{0,200}[\d=])[\w.~+/=-]{12,}/,
  URL_PASSWORD,
];

/** Most text has none of these, and one quick search for them spares it the rest. */
const SHAPE_CUE =
  /@|sk-|k_|whsec|gh._|github_pat|glpat|xox|xapp|pypi-|npm[_-]|hf[_-]|gsk|xai|AKIA|ASIA|AIza|-----|eyJ|Bearer|Authoriz/;
const NAME_CUE = /secret|pass|webhook|token|key|credential|[_-](?:pwd|pat|auth|dsn)/i;

/** These names are enough by themselves. */
const SECRET_FILES = [
  /^\.env(?:(?:\.\w+)?[.-]local|\.prod\w*)?$/,
  /^(?:\.netrc|\.pgpass|\.pypirc|\.git-credentials|\.dev\.vars|id_(?:rsa|dsa|ecdsa|ed25519))$/,
  /\.(?:key|p12|pfx|jks|keystore|tfstate(?:\.backup)?)$/,
  /^(?:creds|credentials|secrets|client_secret.*)\.(?:json|ya?ml|toml|ini|txt|csv)$/,
];

/** These often hold secrets, and as often do not. */
const SETTINGS_FILE =
  /^\.env|\.env$|\.(?:tfvars|pem|p8|ppk)$|^\.npmrc$|^kubeconfig$|(?:secret|credential|token)s?(?:\.(?:json|ya?ml|toml|ini))?$/i;

const anyOf = (patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "g");

const KEYS = anyOf(KEY_SHAPES);
const SHAPES = anyOf([...KEY_SHAPES, ...PASSING_SHAPES]);

/** To mask a path, a file's name or a short word such as "postgres" would garble every line that has it. */
const ORDINARY = /^(?:[a-z_-]{1,12}|[~.]?\/[\w.-]+\/[a-z\d./_-]*|[a-z./_-]+\.[a-z]{2,4})$/;

/** Under these names, even a short word is a secret. Under others, as in `SORT_KEY=name`, it seldom is. */
const PASSWORD_NAME = /(?:PASSWORD|PASSWD|PASSPHRASE|SECRET|[_-]PASS|[_-]PWD)(?:_\d+)?\W*$/i;

/** The passwords that images and tutorials come with, and the words for having none. They guard nothing. */
const STOCK_PASSWORD =
  /^(?:postgres|mysql|mariadb|redis|mongo|rabbitmq|minio|docker|root|admin|guest|user|test(?:ing)?|local|example|changeme|pass(?:word)?|secret|true|false|none|null|required)$/i;

/** About half of a random key's letters are capitals. A name in code has far fewer, or nothing else. */
function hasRandomCase(value: string): boolean {
  const capitals = value.replace(/[^A-Z]/g, "").length / value.length;
  return /^[A-Za-z+/]{24,}={0,2}$/.test(value) && capitals > 1 / 3 && capitals < 3 / 4;
}

const END_OF_KEY = /-----END [A-Z ]{0,20}PRIVATE KEY/;

/** PEM wraps a key at 64 characters, and OpenSSH at 70. */
const isLineOfKey = (line: string): boolean =>
  /^(?=.*[a-z])(?=.*[A-Z])[A-Za-z\d+/]{64}(?:[A-Za-z\d+/]{6})?$/.test(line.trim());

/** Unlike a word, a piece of code or a value that stands in for a secret. */
const looksRandom = (value: string): boolean =>
  value.length >= 8 && (/\d/.test(value) || hasRandomCase(value)) && /[a-z]/i.test(value) &&
  !/[\s()]|example|dummy|changeme|x{8}/i.test(value);

const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

export const isExample = (path: string): boolean => /example|sample|template|\.dist\b/i.test(nameOf(path));

/** Whether a new file is likely to hold secrets, by its name. Translations are named for the pages that they are on. */
export const isSecretFile = (path: string): boolean =>
  SECRET_FILES.some((name) => name.test(nameOf(path))) && !isExample(path) && !/\b(?:locales?|i18n)\//.test(path);

export const mayHoldSecrets = (path: string): boolean =>
  isSecretFile(path) || (SETTINGS_FILE.test(nameOf(path)) && !isExample(path));

const isAwsSecret = (lead: string, value: string): boolean =>
  /secret_?access_?key/i.test(lead) && /^[A-Za-z\d+/]{40}$/.test(value);

/** A variable's value is a secret by its name. In code and prose, the value must look like one too. */
const isSecretValue = (lead: string, value: string): boolean =>
  /^[A-Z\d_]+=$/.test(lead) ? !/^(?:true|false|\d{1,7})$/i.test(value) : looksRandom(value) || isAwsSecret(lead, value);

/** Each secret that a text sets, after what leads up to it. */
const assignedIn = (text: string): [string, string][] =>
  [...text.matchAll(ASSIGNMENT)].map(([, lead, ...forms]): [string, string] => [lead, forms.join("")])
    .filter(([lead, value]) => isSecretValue(lead, value));

/** A word by itself, and not as a part of a longer name, a path or a number. */
const asWord = (word: string): RegExp =>
  new RegExp(String.raw`(?<![\w/-]|\w\.)${word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}(?![\w/-]|\.\w)`, "g");

/** Whether a value can be masked wherever it turns up. */
const isTelling = (value: string): boolean => value.length >= 8 && !ORDINARY.test(value);

/** Knows the secrets of one environment, and the shapes of anyone's. */
export class Secrets {
  /** The longest first, since one may hold another. */
  private values: string[] = [];
  /** The passwords that are masked only as words of their own. */
  private readonly words = new Map<string, RegExp>();

  constructor(env: Readonly<Record<string, string | undefined>>) {
    const variables = Object.entries(env).map(([name, value = ""]): [string, string] => [name, value]);
    const others = variables.filter(([name]) => !SECRET_VARIABLE.test(name)).map(([, value]) => value);
    this.learn(variables.filter(([name]) => SECRET_VARIABLE.test(name)), others.join("\n"));
  }

  /** Takes in the values that a command or a file sets, as `API_KEY=value npm test` does. */
  addFrom(text: string): void {
    this.learn(assignedIn(text), text.replace(ASSIGNMENT, ""));
  }

  mask(text: string, maskShape = (_found: string): string => MASK): string {
    let unknown = this.values.reduce((masked, value) => masked.replaceAll(value, MASK), text);
    for (const [word, pattern] of this.words) if (unknown.includes(word)) unknown = unknown.replace(pattern, MASK);
    const rest = SHAPE_CUE.test(unknown) ? unknown.replace(SHAPES, maskShape) : unknown;
    if (!NAME_CUE.test(rest)) return rest;
    return rest.replace(
      ASSIGNMENT,
      (whole, lead, ...forms) => isSecretValue(lead, forms.slice(0, 3).join("")) ? lead + MASK : whole,
    );
  }

  /** Masks a part of a file, and keeps its number of lines. The part may begin in the middle of a private key. */
  maskLines(lines: readonly string[]): string[] {
    if (lines.length === 0) return [];
    const masked = this.mask(lines.join("\n"), (found) => found.split("\n").map(() => MASK).join("\n")).split("\n");
    const isOfKey = (at: number): boolean => isLineOfKey(lines[at]) || END_OF_KEY.test(lines[at + 1] ?? "");
    return masked.map((line, at) => isOfKey(at) && /^[\w+/=]+$/.test(line.trim()) ? MASK : line);
  }

  /** The keys in a file. A short password could be there by chance, and one for tests belongs there. */
  keysIn(path: string, text: string): string[] {
    const values = [
      ...this.values.filter((value) => text.includes(value)),
      ...mayHoldSecrets(path) ? assignedIn(text).map(([, value]) => value) : [],
    ];
    return [
      ...values.filter((value) => value.length >= 12 && looksRandom(value) && !/\btest\b/i.test(value)),
      ...(text.match(KEYS) ?? []).filter((key) => !/example|x{8}|0{8}/i.test(key)),
    ];
  }

  /** `rest` is what stood beside the secrets. A password that it gives away, as a user's or a folder's name, is none. */
  private learn(named: [string, string][], rest: string): void {
    for (const [, value] of named) this.add(value);
    const urlPasswords = new RegExp(URL_PASSWORD, "g");
    const open = rest.replace(urlPasswords, "");
    const passwords = [
      ...named.filter(([name]) => PASSWORD_NAME.test(name)).map(([, value]) => value.trim()),
      ...rest.match(urlPasswords) ?? [],
    ];
    for (const password of passwords) {
      const isWord = password.length >= 4 && !/^[~.]?\//.test(password) && !STOCK_PASSWORD.test(password);
      if (isWord && !open.includes(password)) this.words.set(password, asWord(password));
    }
  }

  private add(value: string): void {
    // Output is read line by line, so each line of a long key must be known by itself.
    const lines = value.split("\n").map((line) => line.trim()).filter(isTelling);
    this.values = [...new Set([...this.values, ...lines])].sort((a, b) => b.length - a.length);
  }
}
