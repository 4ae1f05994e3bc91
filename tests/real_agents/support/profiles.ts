import { anthropicMessages } from "./anthropic_wire.ts";
import { generateContent } from "./gemini_wire.ts";
import { chatCompletions, responses } from "./openai_wire.ts";
import type { NativeCall } from "./script.ts";
import type { Wire } from "./wire.ts";

export interface RigOptions {
  /** Log Claude Code in as a subscriber. Only then does it know of usage limits. */
  subscription?: boolean;
}

/** How to point one CLI at the model server, and what its tools are called. */
export interface Profile {
  wire: Wire;
  env(url: string, options: RigOptions): Record<string, string>;
  /** By path below HOME. */
  files(url: string): Record<string, string>;
  shell(command: string): NativeCall;
  read(path: string): NativeCall;
  write(path: string, content: string): NativeCall;
}

/** Dollars per million tokens, for the CLIs that price calls from their own config. */
const PRICES = { input: 3, output: 15 };

const claude: Profile = {
  wire: anthropicMessages,
  env: (url, { subscription }) => ({
    ANTHROPIC_BASE_URL: url,
    [subscription ? "CLAUDE_CODE_OAUTH_TOKEN" : "ANTHROPIC_API_KEY"]: "dummy",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
  }),
  files: () => ({}),
  shell: (command) => ({ name: "Bash", args: { command } }),
  read: (file_path) => ({ name: "Read", args: { file_path } }),
  write: (file_path, content) => ({
    name: "Write",
    args: { file_path, content },
  }),
};

const codex: Profile = {
  wire: responses,
  env: () => ({ MOCK_API_KEY: "dummy" }),
  files: (url) => ({
    ".codex/config.toml": `
      model = "gpt-5.5"
      model_provider = "mock"
      check_for_update_on_startup = false
      analytics.enabled = false
      features.plugins = false
      # Test projects live in the temporary folder, which the sandbox would otherwise leave wholly writable.
      sandbox_workspace_write = { exclude_slash_tmp = true, exclude_tmpdir_env_var = true }
      [model_providers.mock]
      name = "mock"
      base_url = "${url}/v1"
      env_key = "MOCK_API_KEY"
      wire_api = "responses"
    `,
  }),
  shell: (cmd) => ({ name: "exec_command", args: { cmd, login: false } }),
  read: (path) => codex.shell(`cat '${path}'`),
  write(path, content) {
    const added = content.replace(/\n$/, "").replace(/^/gm, "+");
    return {
      name: "apply_patch",
      input: `*** Begin Patch\n*** Add File: ${path}\n${added}\n*** End Patch\n`,
    };
  },
};

const pi: Profile = {
  wire: chatCompletions,
  env: () => ({ PI_OFFLINE: "1" }),
  files: (url) => ({
    ".pi/agent/settings.json": JSON.stringify({
      defaultProvider: "mock",
      defaultModel: "mock-1",
    }),
    ".pi/agent/models.json": JSON.stringify({
      providers: {
        mock: {
          baseUrl: `${url}/v1`,
          api: "openai-completions",
          apiKey: "dummy",
          compat: { sendSessionAffinityHeaders: true },
          models: ["mock-1", "mock-2"].map((id) => ({
            id,
            reasoning: true,
            cost: { ...PRICES, cacheRead: 0, cacheWrite: 0 },
          })),
        },
      },
    }),
  }),
  shell: (command) => ({ name: "bash", args: { command } }),
  read: (path) => ({ name: "read", args: { path } }),
  write: (path, content) => ({ name: "write", args: { path, content } }),
};

const opencodeModel = {
  cost: PRICES,
  reasoning: true,
  variants: { high: { reasoningEffort: "high" } },
};

const opencode: Profile = {
  wire: chatCompletions,
  // At start it installs its plugin package, which the offline setting keeps from the network.
  env: () => ({
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    npm_config_offline: "true",
  }),
  files: (url) => ({
    // Without a model and this list of providers, it would choose a hosted one.
    ".config/opencode/opencode.json": JSON.stringify({
      model: "mock/mock-1",
      enabled_providers: ["mock"],
      provider: {
        mock: {
          npm: "@ai-sdk/openai-compatible",
          options: { baseURL: `${url}/v1`, apiKey: "dummy" },
          models: { "mock-1": opencodeModel, "mock-2": opencodeModel },
        },
      },
    }),
  }),
  shell: (command) => ({
    name: "bash",
    args: { command, description: "Run a command" },
  }),
  read: (filePath) => ({ name: "read", args: { filePath } }),
  write: (filePath, content) => ({
    name: "write",
    args: { filePath, content },
  }),
};

const gemini: Profile = {
  wire: generateContent,
  env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: "dummy" }),
  files: () => ({
    ".gemini/settings.json": JSON.stringify({
      model: { name: "gemini-2.5-pro" },
      general: { enableAutoUpdate: false },
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
    }),
  }),
  shell: (command) => ({ name: "run_shell_command", args: { command } }),
  read: (file_path) => ({ name: "read_file", args: { file_path } }),
  write: (file_path, content) => ({
    name: "write_file",
    args: { file_path, content },
  }),
};

const copilot: Profile = {
  wire: chatCompletions,
  env: (url) => ({
    COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
    COPILOT_PROVIDER_API_KEY: "dummy",
    COPILOT_MODEL: "mock-1",
    COPILOT_OFFLINE: "true",
  }),
  files: () => ({}),
  shell: (command) => ({
    name: "bash",
    args: { command, description: "Run a command" },
  }),
  read: (path) => ({ name: "view", args: { path } }),
  write: (path, content) => copilot.shell(`printf %s '${content}' > '${path}'`),
};

const qwen: Profile = {
  wire: chatCompletions,
  env: (url) => ({
    OPENAI_BASE_URL: `${url}/v1`,
    OPENAI_API_KEY: "dummy",
    OPENAI_MODEL: "mock-1",
  }),
  files: () => ({
    ".qwen/settings.json": JSON.stringify({
      general: { enableAutoUpdate: false },
      security: { auth: { selectedType: "openai" } },
      privacy: { usageStatisticsEnabled: false },
    }),
  }),
  shell: (command) => ({
    name: "run_shell_command",
    args: { command, is_background: false },
  }),
  read: (file_path) => ({ name: "read_file", args: { file_path } }),
  write: (path, content) => qwen.shell(`printf %s '${content}' > '${path}'`),
};

export const PROFILES = { claude, codex, pi, opencode, gemini, copilot, qwen };
