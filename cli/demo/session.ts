import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Answer } from '../../agents/events.js';
import {
  type ScriptedAgent,
  type Step,
  scriptedHearing,
  scriptedPayload,
} from '../../agents/script.js';
import { launcherCommand } from '../../agents/settings/commands.js';
import type { Call } from '../../shared/local-api.js';
import { homeOf } from '../../shared/node/home.js';
import { launcherPathOf } from '../../shared/node/launcher.js';
import type { LineSpan } from '../../shared/overlap-kinds.js';
import { replaceLines } from './project.js';
import type { Stage } from './stage.js';

/** One member's one machine. */
export interface Teammate {
  home: string;
  clone: string;
  call: Call;
}

/** Stands in for an agent: it edits real files, and sends its hooks through the real launcher. */
export class ScriptedSession {
  readonly id = randomUUID();

  constructor(
    private readonly stage: Stage,
    private readonly owner: Teammate,
    private readonly agent: ScriptedAgent,
    private readonly cwd: string,
  ) {}

  async hook(step: Step): Promise<Answer> {
    const { agent, cwd, id: session } = this;
    const { home } = this.owner;
    const input = JSON.stringify(scriptedPayload({ agent, session, cwd }, step));
    const { command, args } = launcherCommand(launcherPathOf(homeOf(home)), 'hook', agent);
    const printed = await this.stage.run(command, args, { home, cwd, input });
    return scriptedHearing(printed);
  }

  prompt(text: string): Promise<Answer> {
    return this.hook({ type: 'prompt', text });
  }

  async edit(file: string, lines: LineSpan, code: string): Promise<void> {
    const path = join(this.cwd, file);
    await this.hook({ type: 'edit-start', path });
    replaceLines(path, lines, code);
    await this.hook({ type: 'edit-end', path });
  }

  async claim(pattern: string, note: string): Promise<void> {
    const caller = { session: this.id };
    await this.owner.call('claim', { cwd: this.cwd, caller, patterns: [pattern], note });
  }

  async send(to: string, text: string): Promise<void> {
    await this.owner.call('send', { cwd: this.cwd, caller: { session: this.id }, to, text });
  }
}
