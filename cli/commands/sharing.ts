import { type Command, Option } from 'commander';
import type { Results } from '../../shared/local-api.js';
import type { Sharing } from '../../shared/presence.js';
import { inert } from '../../shared/text.js';
import { call, here, type JsonFlag, show } from '../ask.js';
import { jsonOption } from '../json-option.js';
import { colors, printJson } from '../output.js';
import { table } from '../render/layout.js';

const POSITIONS = { on: true, off: false, default: null };
type Position = keyof typeof POSITIONS;

interface ShareFlags extends JsonFlag {
  prompts?: Position;
  lines?: Position;
  diffs?: Position;
  repo?: boolean;
  preview?: boolean;
}

const EXAMPLES = `Examples:
  runi share --prompts on              teammates see how each of your prompts begins
  runi share --diffs on --repo         teammates' runi why may ask for your diff of one file
  runi share --lines off --repo        only paths leave this repository
  runi share --lines default --repo    this repository follows the machine again
  runi share --preview                 exactly what teammates receive
`;

function switchOption(name: string, description: string): Option {
  return new Option(`--${name} <on|off|default>`, description).choices(Object.keys(POSITIONS));
}

function isOn(position: Position | undefined): boolean | null | undefined {
  return position && POSITIONS[position];
}

function switchesRow(scope: string, { prompts, lines, diffs }: Sharing): string[] {
  return [
    scope,
    `prompts ${prompts ? 'on' : 'off'}`,
    `lines ${lines ? 'on' : 'off'}`,
    diffs ? 'diffs on' : '',
  ];
}

function renderSwitches({ machine, repository, exceptions }: Results['share']): string[] {
  const rows = [switchesRow('This machine', machine)];
  if (repository) rows.push(switchesRow(inert(repository.name), repository));
  for (const other of exceptions) {
    rows.push([...switchesRow(inert(other.name), other), colors.yellow('set there with --repo')]);
  }
  return [
    ...table(rows),
    colors.dim(
      'Paths are always shared, and diffs only where shown. See it all: runi share --preview',
    ),
  ];
}

function renderPause({ paused, unreached }: Results['pause']): string[] {
  if (unreached) {
    const state = paused ? 'Paused' : 'Resumed';
    return [
      `${state}, but the relay is out of reach. Until this machine reconnects, teammates see what they saw before.`,
    ];
  }
  if (paused) return ["Paused: teammates see none of this machine's work until runi resume."];
  return ["Resumed: teammates see this machine's work again."];
}

export function registerSharing(program: Command): void {
  program
    .command('share')
    .description('show or set what teammates receive')
    .addOption(switchOption('prompts', "the first 200 characters of a session's opening request"))
    .addOption(switchOption('lines', 'changed line ranges and their hashes'))
    .addOption(switchOption('diffs', 'your diff of a file that you hold, when a teammate asks'))
    .option('--repo', 'set them for this repository, not for the machine')
    .option('--preview', 'print exactly what teammates receive')
    .addOption(jsonOption())
    .addHelpText('before', EXAMPLES)
    .action(async (flags: ShareFlags): Promise<void> => {
      const wanted = {
        prompts: isOn(flags.prompts),
        lines: isOn(flags.lines),
        diffs: isOn(flags.diffs),
        repo: flags.repo,
      };
      const switches = await call('share', { ...here(), ...wanted });
      // The preview is JSON with or without `--json`, since that is the form in which it travels.
      if (flags.preview) printJson(await call('preview', here()));
      else show(switches, flags, renderSwitches);
    });

  const commands = [
    { name: 'pause', description: 'stop all publishing from this machine', paused: true },
    { name: 'resume', description: 'publish again', paused: false },
  ];
  for (const { name, description, paused } of commands) {
    program
      .command(name)
      .description(description)
      .addOption(jsonOption())
      .action(async (flags: JsonFlag): Promise<void> => {
        show(await call('pause', { paused }), flags, renderPause);
      });
  }
}
