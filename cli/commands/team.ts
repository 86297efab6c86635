import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { Argument, type Command, Option } from 'commander';
import { parseDuration } from '../../shared/duration.js';
import type { Results } from '../../shared/local-api.js';
import { homeOf } from '../../shared/node/home.js';
import { replaceNetworkSettings } from '../../shared/node/network-settings.js';
import { type Mode, SETTINGS } from '../../shared/settings.js';
import { inert } from '../../shared/text.js';
import { call, type JsonFlag, show } from '../ask.js';
import { jsonOption } from '../json-option.js';
import { note, print } from '../output.js';
import { timeLeft } from '../render/layout.js';
import { renderModeChange } from '../render/mode.js';
import { renderJoin, renderLeave, renderMembers } from '../render/team.js';
import { ask, canAsk } from '../setup/questions.js';
import { renderTrack } from './tracking.js';

interface JoinFlags extends JsonFlag {
  insecure?: boolean;
  machine?: string;
  local?: boolean;
}

interface WorkspaceFlags extends JsonFlag {
  workspace?: string;
}

interface InviteFlags extends WorkspaceFlags {
  admin?: boolean;
  reusable?: boolean;
  ttl?: number;
}

const MODE_MEANINGS: Record<Mode, string> = {
  prompt: 'agents are warned at their next prompt',
  autonomous: 'agents are warned while they work, and not only at their next prompt',
};

function workspaceOption(): Option {
  return new Option('--workspace <name>', 'which one, when the machine has joined several');
}

async function join(given: string, flags: JoinFlags): Promise<void> {
  const link = given === '-' ? await text(process.stdin) : given;
  const cwd = flags.local ? undefined : process.cwd();
  replaceNetworkSettings(homeOf(), process.env);
  const extraAuthorities = process.env.NODE_EXTRA_CA_CERTS;
  const caFile = extraAuthorities ? resolve(extraAuthorities) : undefined;
  const { insecure, machine } = flags;
  const joined = await call('join', { link, insecure, machine, caFile, cwd });
  show(joined, flags, renderJoin);
  if (flags.json) return;
  if (joined.shareable) await offerSharing(joined.shareable);
  if (joined.recommendedMode) await offerMode(joined.recommendedMode);
}

/** The join is done, so cancelling a question only declines. */
async function agrees(question: string): Promise<boolean> {
  return canAsk() && ask(question, false).catch((): boolean => false);
}

async function offerSharing(here: NonNullable<Results['join']['shareable']>): Promise<void> {
  const { name, workspace, command } = here;
  if (await agrees(`Share ${name}? Teammates would see which files you change in it.`)) {
    print(...renderTrack(await call('track', { cwd: process.cwd(), workspace })));
  } else {
    print(`To share ${name}: ${command}`);
  }
}

async function offerMode(mode: Mode): Promise<void> {
  const offer = `The workspace's admin recommends the mode ${mode}: ${MODE_MEANINGS[mode]}.`;
  if (await agrees(`${offer} Use it here?`)) {
    print(...renderModeChange(await call('config', { key: 'mode', value: mode })));
  } else {
    print(...(canAsk() ? [] : [offer]), `To use it: runi config mode ${mode}`);
  }
}

async function leave({ workspace, json }: WorkspaceFlags): Promise<void> {
  show(await call('leave', { cwd: process.cwd(), workspace }), { json }, renderLeave);
}

async function invite(member: string, { json, ...terms }: InviteFlags): Promise<void> {
  const answer = await call('invite', { cwd: process.cwd(), member, ...terms });
  show(answer, { json }, ({ link }: Results['invite']) => [link]);
  if (json) return;
  const uses = terms.reusable ? 'any number of times' : 'once';
  const limit = timeLeft(answer.expiresAt, Date.now());
  note(
    `It works ${uses}, within ${limit}. Send it privately; ${inert(member)} runs: runi join LINK`,
  );
}

async function members(
  { workspace, json }: WorkspaceFlags,
  remove?: string,
  machine?: string,
): Promise<void> {
  const roster = await call('members', { cwd: process.cwd(), workspace, remove, machine });
  const what = machine === undefined ? '' : `the machine ${inert(machine)} of `;
  const removed = remove === undefined ? [] : [`Removed ${what}${inert(remove)}.`, ''];
  show(roster, { json }, () => [...removed, ...renderMembers(roster, Date.now())]);
}

async function recommend({ workspace, json }: WorkspaceFlags, mode: Mode | 'none'): Promise<void> {
  const wanted = mode === 'none' ? null : mode;
  const roster = await call('members', { cwd: process.cwd(), workspace, recommend: wanted });
  show(roster, { json }, () => renderMembers(roster, Date.now()));
}

export function registerTeam(program: Command): void {
  program
    .command('join')
    .description('join a workspace with an invite link')
    .argument('<link>', 'the link, or - to read it from standard input')
    .option('--insecure', 'accept a relay on another host without TLS')
    .option('--machine <name>', "what teammates see in place of this computer's name")
    .option('--local', 'do not ask whether to share the current repository')
    .addOption(jsonOption())
    .action(join);

  program
    .command('leave')
    .description("leave a workspace, and revoke this machine's token")
    .addOption(workspaceOption())
    .addOption(jsonOption())
    .action(leave);

  program
    .command('invite')
    .description("print an invite link for a member's machine")
    .argument('<member>', 'the name that teammates will see')
    .option('--admin', 'let them invite, remove and untrack')
    .option('--reusable', 'for containers and CI workers, which are forgotten when they go')
    .option('--ttl <duration>', 'how long the link works (default: 7d)', parseDuration)
    .addOption(workspaceOption())
    .addOption(jsonOption())
    .action(invite);

  const list = program
    .command('members')
    .description('list the members and their machines')
    .addOption(workspaceOption())
    .addOption(jsonOption())
    .configureHelp({ showGlobalOptions: true })
    .action((flags: WorkspaceFlags) => members(flags));
  list
    .command('recommend')
    .description('recommend a mode, which runi join offers to each new machine')
    .addArgument(new Argument('<mode>').choices([...SETTINGS.mode, 'none']))
    .action((mode: Mode | 'none') => recommend(list.opts(), mode));
  list
    .command('remove')
    .description('remove a member, and revoke the tokens of all their machines')
    .argument('<member>')
    .option('--machine <name>', 'revoke only this machine of theirs')
    .action((member: string, { machine }: { machine?: string }) =>
      members(list.opts(), member, machine),
    );
}
