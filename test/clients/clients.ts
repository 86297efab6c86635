/** How each real client is run without an account, and what its tools are called. */
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { findProgram } from '../support/programs.js';
import type { ToolCall } from './model-apis.js';

export interface Place {
  repo: string;
  /** The mock model's address. */
  url: string;
}

/** What a user does to refuse a tool. */
export interface Denial {
  args?: string[];
  env?: NodeJS.ProcessEnv;
  /** By path under the home. */
  files?: Record<string, string>;
}

export interface Client {
  name: string;
  program: string | undefined;
  /** Where setup puts the hooks, with their time limits, under the home. */
  hooksFile?: string;
  /** The user's own settings, by path under the home. None of them mentions Runi. */
  files(place: Place): Record<string, string>;
  env(place: Place): NodeJS.ProcessEnv;
  /** Allows edits, the shell and subagents, but no MCP tool: that is for setup to do. */
  args(prompt: string, resume: boolean): string[];
  /** Refuses these of Runi's tools. */
  deny(tools: string[]): Denial;
  /** Creates a file. */
  write(path: string, line: string): ToolCall;
  /** Replaces a file's one line, where `write` cannot. */
  rewrite?(path: string, from: string, to: string): ToolCall;
  read(path: string): ToolCall;
  shell(command: string): ToolCall;
  runi(tool: string, input?: object): ToolCall;
  subagent?(prompt: string): ToolCall;
}

const KEY = 'dummy-key';

function program(name: string): string | undefined {
  return findProgram(name, [join(import.meta.dirname, 'node_modules', '.bin')]);
}

export const claude: Client = {
  name: 'claude',
  program: program('claude'),
  hooksFile: '.claude/settings.json',
  files: () => ({}),
  env: ({ url }) => ({
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
  }),
  args: (prompt, resume) => [
    ...['-p', prompt, '--permission-mode', 'acceptEdits', '--allowedTools=Bash,Agent'],
    ...(resume ? ['--continue'] : []),
  ],
  deny: (tools) => ({ args: tools.map((tool) => `--disallowedTools=mcp__runi__${tool}`) }),
  write: (file_path, line) => ({ tool: 'Write', input: { file_path, content: `${line}\n` } }),
  read: (file_path) => ({ tool: 'Read', input: { file_path } }),
  shell: (command) => ({ tool: 'Bash', input: { command } }),
  runi: (tool, input = {}) => ({ tool: `mcp__runi__${tool}`, input }),
  subagent: (prompt) => ({
    tool: 'Agent',
    input: { description: 'help', prompt, subagent_type: 'general-purpose' },
  }),
};

export const codex: Client = {
  name: 'codex',
  program: program('codex'),
  hooksFile: '.codex/hooks.json',
  files: ({ url }) => ({
    '.codex/config.toml': `model = "gpt-5.5"
model_provider = "mock"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false

[analytics]
enabled = false

[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
wire_api = "responses"
env_key = "MOCK_KEY"
`,
  }),
  env: () => ({ MOCK_KEY: KEY }),
  // The flag stands in for the person who trusts the hooks when the terminal UI asks.
  args: (prompt, resume) => [
    ...['exec', '--dangerously-bypass-hook-trust'],
    ...(resume ? ['resume', '--last'] : []),
    prompt,
  ],
  deny: (tools) => ({ args: ['-c', `mcp_servers.runi.disabled_tools=${JSON.stringify(tools)}`] }),
  write: (path, line) => ({
    tool: 'apply_patch',
    input: `*** Begin Patch\n*** Add File: ${path}\n+${line}\n*** End Patch\n`,
  }),
  read: (path) => ({ tool: 'exec_command', input: { cmd: `sed -n '1,200p' ${path}` } }),
  shell: (cmd) => ({ tool: 'exec_command', input: { cmd } }),
  runi: (tool, input = {}) => ({ namespace: 'mcp__runi', tool, input }),
  subagent: (message) => ({ namespace: 'multi_agent_v1', tool: 'spawn_agent', input: { message } }),
};

export const gemini: Client = {
  name: 'gemini',
  program: program('gemini'),
  hooksFile: '.gemini/settings.json',
  files: ({ repo }) => ({
    '.gemini/settings.json': JSON.stringify({
      security: { auth: { selectedType: 'gemini-api-key' } },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false },
    }),
    '.gemini/trustedFolders.json': JSON.stringify({ [repo]: 'TRUST_FOLDER' }),
  }),
  env: ({ url }) => ({ GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: url }),
  args: (prompt, resume) => [
    ...[
      '-m',
      'gemini-2.5-flash',
      '--approval-mode',
      'auto_edit',
      '--allowed-tools',
      'run_shell_command',
    ],
    ...['-p', prompt],
    ...(resume ? ['--resume', 'latest'] : []),
  ],
  deny(tools) {
    const rules = tools.map((toolName) => ({
      mcpName: 'runi',
      toolName,
      decision: 'deny',
      priority: 1,
    }));
    return { files: { '.gemini/policies/user.toml': stringify({ rule: rules }) } };
  },
  write: (file_path, line) => ({ tool: 'write_file', input: { file_path, content: `${line}\n` } }),
  read: (file_path) => ({ tool: 'read_file', input: { file_path } }),
  shell: (command) => ({ tool: 'run_shell_command', input: { command } }),
  runi: (tool, input = {}) => ({ tool: `mcp_runi_${tool}`, input }),
};

export const copilot: Client = {
  name: 'copilot',
  program: program('copilot'),
  hooksFile: '.copilot/hooks/runi.json',
  files: () => ({}),
  env: ({ url }) => ({
    COPILOT_OFFLINE: 'true',
    COPILOT_AUTO_UPDATE: 'false',
    COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
    COPILOT_PROVIDER_API_KEY: KEY,
    COPILOT_MODEL: 'gpt-4.1',
  }),
  args: (prompt, resume) => [
    ...['-p', prompt, '--allow-tool=write', '--allow-tool=shell'],
    // Setup has nowhere to allow a tool that is not read-only.
    '--allow-tool=runi(runi_claim)',
    ...(resume ? ['--continue'] : []),
  ],
  deny: (tools) => ({ args: tools.map((tool) => `--deny-tool=runi(${tool})`) }),
  write: (path, line) => ({ tool: 'create', input: { path, file_text: `${line}\n` } }),
  rewrite: (path, old_str, new_str) => ({ tool: 'edit', input: { path, old_str, new_str } }),
  read: (path) => ({ tool: 'view', input: { path } }),
  shell: (command) => ({ tool: 'bash', input: { command, description: 'run' } }),
  runi: (tool, input = {}) => ({ tool: `runi-${tool}`, input }),
  subagent: (prompt) => ({
    tool: 'task',
    input: {
      name: 'help',
      description: 'help',
      agent_type: 'general-purpose',
      prompt,
      mode: 'sync',
    },
  }),
};

export const opencode: Client = {
  name: 'opencode',
  program: program('opencode'),
  files: ({ url }) => ({
    '.config/opencode/opencode.json': JSON.stringify({
      model: 'mock/m',
      provider: {
        mock: {
          npm: '@ai-sdk/openai-compatible',
          options: { baseURL: `${url}/v1`, apiKey: KEY },
          models: { m: {} },
        },
      },
    }),
  }),
  env: () => ({
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    npm_config_offline: 'true',
  }),
  args: (prompt, resume) => ['run', ...(resume ? ['--continue'] : []), prompt],
  deny(tools) {
    const permission = Object.fromEntries(tools.map((tool) => [`runi_${tool}`, 'deny']));
    return { env: { OPENCODE_CONFIG_CONTENT: JSON.stringify({ permission }) } };
  },
  write: (filePath, line) => ({ tool: 'write', input: { filePath, content: `${line}\n` } }),
  read: (filePath) => ({ tool: 'read', input: { filePath } }),
  shell: (command) => ({ tool: 'bash', input: { command, description: 'run' } }),
  runi: (tool, input = {}) => ({ tool: `runi_${tool}`, input }),
  subagent: (prompt) => ({
    tool: 'task',
    input: { description: 'help', prompt, subagent_type: 'general' },
  }),
};
