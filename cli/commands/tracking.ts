import { type Command, Option } from 'commander';
import type { RepositorySummary, Results } from '../../shared/local-api.js';
import { inert } from '../../shared/text.js';
import { call, here, type JsonFlag, show } from '../ask.js';
import { jsonOption } from '../json-option.js';
import { colors } from '../output.js';
import { indent, pathLabel } from '../render/layout.js';

interface TrackFlags extends JsonFlag {
  as?: string;
  base?: string;
  local?: boolean;
  workspace?: string;
}

function describeScope(workspace: string | null): string {
  return workspace === null ? 'on this machine only' : `for the workspace ${inert(workspace)}`;
}

function describeRepository({ name, workspace, base }: RepositorySummary): string {
  const against = base === null ? '' : `, against ${inert(base)}`;
  return `${colors.bold(inert(name))} ${describeScope(workspace)}${against}`;
}

export function renderTrack({ repository, note }: Results['track']): string[] {
  return [`Tracking ${describeRepository(repository)}.`, ...(note ? [pathLabel(note)] : [])];
}

function renderUntrack({ name, workspace }: Results['untrack']): string[] {
  const scope = workspace === null ? '' : ` ${describeScope(workspace)}`;
  return [`No longer tracking ${colors.bold(inert(name))}${scope}.`];
}

function renderRepositories({ repositories }: Results['repos']): string[] {
  if (repositories.length === 0) return ['No repository is tracked. In one, run: runi track'];
  return repositories.flatMap((repository) => [
    describeRepository(repository),
    ...indent(repository.worktrees.map(pathLabel)),
  ]);
}

export function registerTracking(program: Command): void {
  program
    .command('track')
    .description('let Runi act in this repository')
    .option('--as <name>', 'its name, or the name of the tracked repository that it is a clone of')
    .option('--base <branch>', "the integration branch (default: the remote's default branch)")
    .addOption(new Option('--local', 'on this machine only').conflicts('workspace'))
    .option('--workspace <name>', 'for this workspace, when the machine has joined several')
    .addOption(jsonOption())
    .action(async ({ json, ...choices }: TrackFlags): Promise<void> => {
      show(await call('track', { ...here(), ...choices }), { json }, renderTrack);
    });

  program
    .command('untrack')
    .description('stop tracking this repository')
    .addOption(jsonOption())
    .action(async (flags: JsonFlag): Promise<void> => {
      show(await call('untrack', here()), flags, renderUntrack);
    });

  program
    .command('repos')
    .description('list the tracked repositories')
    .addOption(jsonOption())
    .action(async (flags: JsonFlag): Promise<void> => {
      show(await call('repos', {}), flags, renderRepositories);
    });
}
