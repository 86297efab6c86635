import type { Command } from 'commander';
import type { Mutes } from '../../shared/local-api.js';
import { call, here, type JsonFlag, show } from '../ask.js';
import { jsonOption } from '../json-option.js';
import { pathLabel, section } from '../render/layout.js';

function renderMutes({ patterns, sessions, branches = [] }: Mutes): string[] {
  const muted = [
    ...patterns,
    ...sessions.map((id) => `session ${id}`),
    ...branches.map((name) => `branch ${name}`),
  ];
  if (muted.length === 0) return ['Nothing is muted in this worktree.'];
  return section('Muted in this worktree', muted.map(pathLabel));
}

export function registerMute(program: Command): void {
  program
    .command('mute')
    .description('silence warnings about a path, a session or a branch, in this worktree')
    .argument('[pattern|session|branch]', 'without it, lists what is muted')
    .addOption(jsonOption())
    .action(async (target: string | undefined, flags: JsonFlag): Promise<void> => {
      show(await call('mute', { ...here(), target }), flags, renderMutes);
    });

  program
    .command('unmute')
    .description('lift a mute')
    .argument('[pattern|session|branch]', 'without it, lifts every mute in this worktree')
    .addOption(jsonOption())
    .action(async (target: string | undefined, flags: JsonFlag): Promise<void> => {
      show(await call('unmute', { ...here(), target }), flags, renderMutes);
    });
}
