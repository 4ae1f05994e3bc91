import type { AgentEvent } from "../core/stream/agent_event.ts";

/** What a user or a script may ask of one launch. An agent that cannot honour a choice is refused beforehand. */
export interface AgentOptions {
  model?: string;
  provider?: string;
  /** The models that the agent may choose from, as in "sonnet:high,haiku:low". */
  models?: string;
  thinking?: string;
  /** The only tools allowed: the neutral names read, write, edit and bash, or the agent's own. */
  tools?: string[];
  /** Where no tools are restricted, for an agent that asks before using some: all its own are approved, and these besides. */
  approvesAll?: boolean;
  approved?: string[];
  /** No MCP tool but the approved ones, even where the agent's own settings allow it. */
  withoutMcp?: boolean;
  /** The user's own words for the agent's command line. */
  args?: string[];
  /** A named agent definition of the CLI to run as. */
  subagent?: string;
}

export interface AgentRequest extends AgentOptions {
  prompt: string;
  cwd: string;
  /** The environment that the agent inherits, for finding its home. */
  env: Readonly<Record<string, string | undefined>>;
  /** The git directories that a commit writes to, for agents with a sandbox. */
  gitDirs: string[];
  /** In a sandbox, the folders beyond `cwd` that it is meant to work in. */
  folders?: string[];
  format: "json" | "text";
  /** The session to resume, and what it has been charged so far. */
  session?: { id: string; usd: number; tokens: number };
  budgetUsd?: number;
  /** How long the check may take, and so how long the agent's own shell tool must let a command run. */
  commandTimeout?: number;
  /** The wall clock, for reading "resets at 5pm". */
  now(): number;
}

export interface Exit {
  /** Null when a signal ended the process. */
  code: number | null;
  /** The end of its standard error. */
  stderr: string;
}

/** One process of an agent: how to start it, and a decoder that holds its state. Decoders never throw. */
export interface Launch {
  args: string[];
  /** These follow the user's own. */
  lastArgs?: string[];
  /** It runs its commands in a sandbox of its own, which could not start inside another. */
  confinesItself?: boolean;
  env?: Record<string, string>;
  /** Written to standard input at the start. */
  input: string;
  /** Encodes a message to the running agent. Standard input stays open only where this is present. */
  message?(text: string): string;
  /** For an agent that is talked to. Standard input then stays open, and events may come at any time. */
  converse?(tell: (events: AgentEvent[]) => void): void;
  /** Asks it, through `tell`, to end its turn. It is stopped all the same a moment later. */
  cancel?(): void;
  decode(line: string): AgentEvent[];
  decodeStderr?(line: string): AgentEvent[];
  /** What is new in the logs that the agent keeps beside its stream. It is called often, and once more before `finish`. */
  readLogs?(): AgentEvent[];
  /** The last events, once the process is gone. */
  finish?(exit: Exit): AgentEvent[];
}

export interface Abilities {
  resume: boolean;
  /** What a launch costs is reported in dollars, estimated from the tokens that are reported, or unknown. */
  cost: "reported" | "estimated" | "unknown";
  /** It stops by itself at `budgetUsd`. */
  budget: boolean;
  /** It has a plain-text mode, for `--output-format text`. */
  text: boolean;
  /** It prints something while it works, so a long silence means that it hangs. */
  heartbeat: boolean;
}

/** Where an agent's chat finds MCP servers, skills and commands in a project, for `ralph integrate`. */
export interface ChatSetup {
  /** The folder that holds `skills/`, and that the paths of `commands` and `extension` start at. */
  home: string;
  /** The JSON or TOML file with its servers: the first of these that exists, or else the last. */
  settings: string[];
  serversKey: string;
  /** ralph's entry there. `seconds` is how long a call may take. */
  server(command: string, args: string[], seconds: number): Record<string, unknown>;
  /** `words` stands, in a command's text, for what the user types after its name. */
  commands?: { folder: string; format: "markdown" | "plain" | "toml"; words: string };
  /** Code that provides /ralph-stop, which is otherwise a command. In `template`, `{{argv}}` starts ralph. */
  extension?: { path: string; template: string };
  /** What the user must still do. */
  next: string;
}

export interface Agent {
  name: string;
  /** The executables to look for on PATH, in order. */
  commands: string[];
  /** How to install it. */
  install: string;
  /** What it may do when no tools are named, in a few words. */
  permissions: string;
  /** Where it writes its sessions and logins: below the home folder, or below `$NAME`. */
  state: string[];
  can: Abilities;
  /** The signal that asks it to stop. */
  stopSignal: "SIGINT" | "SIGTERM";
  /** The setting that names its model when --model does not. */
  modelSetting?: "claudeModel" | "defaultModel";
  /** The tools that it is held to when the user names none, under the user's own prompt. */
  promptTools?(check: string | undefined): string[];
  chat?: ChatSetup;
  /** Why it cannot honour these options, if so. */
  refuse(options: AgentOptions): string | undefined;
  /** The names that `subagent` may take, where the CLI has such definitions. */
  subagents?(cwd: string, env: AgentRequest["env"]): string[];
  /** Loads what its decoder needs. */
  prepare?(): Promise<void>;
  launch(request: AgentRequest): Launch;
}

/** The `state` of an agent that keeps its login in macOS's keychain, and must save it there again when it expires. */
export const KEYCHAINS = "Library/Keychains";
