import type { ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Checkout } from './checkout.js';
import { type Outcome, run } from './run.js';

export interface Spawner {
  spawn(command: string, args: string[], env?: NodeJS.ProcessEnv): ChildProcess;
}

export interface HookOutput {
  systemMessage?: string;
  hookSpecificOutput?: {
    additionalContext?: string;
    permissionDecision?: string;
    permissionDecisionReason?: string;
  };
}

/** Stands where the agent's process stands: the parent of every hook, and something to kill. */
const AGENT = `
const { spawnSync } = require('node:child_process');
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { input, env } = JSON.parse(line);
  const command = '"$0" hook claude 2>/dev/null || true';
  const { stdout } = spawnSync('sh', ['-c', command, process.argv[1]], { input, env, encoding: 'utf8' });
  console.log(JSON.stringify(stdout));
});`;

/** Speaks as Claude Code does to its hooks. */
export abstract class ClaudeSession {
  constructor(
    readonly repo: Checkout,
    public id: string = randomUUID(),
  ) {}

  /** Resolves to what the hook printed. */
  protected abstract send(payload: object): Promise<string>;

  async hook(event: string, fields: object = {}): Promise<HookOutput> {
    const payload = {
      session_id: this.id,
      transcript_path: `/home/dev/.claude/projects/api/${this.id}.jsonl`,
      cwd: this.repo.root,
      hook_event_name: event,
      ...fields,
    };
    const printed = await this.send(payload);
    return printed.trim() ? JSON.parse(printed) : {};
  }

  /** What the model is told at a prompt: the empty string when Runi is quiet. */
  async prompt(prompt = 'go on'): Promise<string> {
    const output = await this.hook('UserPromptSubmit', { prompt });
    return output.hookSpecificOutput?.additionalContext ?? '';
  }

  /** Writes a file with the edit tool, unless the guard denies it. */
  async edit(path: string, content: string | Buffer, repo: Checkout = this.repo) {
    const call = { tool_name: 'Write', tool_input: { file_path: repo.path(path) } };
    const before = await this.hook('PreToolUse', call);
    if (before.hookSpecificOutput?.permissionDecision === 'deny') return { before, after: {} };
    repo.write(path, content);
    return { before, after: await this.hook('PostToolUse', call) };
  }

  async shell(command: string): Promise<Outcome> {
    const call = { tool_name: 'Bash', tool_input: { command }, tool_use_id: randomUUID() };
    await this.hook('PreToolUse', call);
    const outcome = await run('sh', ['-c', command], { cwd: this.repo.root, env: this.repo.env });
    await this.hook(outcome.code === 0 ? 'PostToolUse' : 'PostToolUseFailure', call);
    return outcome;
  }

  async end(): Promise<void> {
    await this.hook('SessionEnd', { reason: 'other' });
  }
}

/** Sends its payloads through the real launcher. */
export class ScriptedSession extends ClaudeSession {
  readonly process: ChildProcess;
  /** Overrides the scratch environment of its hooks. */
  readonly env: NodeJS.ProcessEnv = {};
  private readonly replies: AsyncIterator<string>;

  constructor(world: Spawner, home: string, repo: Checkout, id?: string) {
    super(repo, id);
    const launcher = join(home, '.runi', 'bin', 'runi');
    this.process = world.spawn(process.execPath, ['-e', AGENT, launcher], repo.env);
    const input = this.process.stdout as NodeJS.ReadableStream;
    this.replies = createInterface({ input })[Symbol.asyncIterator]();
  }

  protected async send(payload: object): Promise<string> {
    const hook = { input: JSON.stringify(payload), env: { ...this.repo.env, ...this.env } };
    this.process.stdin?.write(`${JSON.stringify(hook)}\n`);
    return JSON.parse((await this.replies.next()).value);
  }
}
