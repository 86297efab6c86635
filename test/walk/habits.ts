/** What sessions do in a walk, each with what git and common sense say must follow from it. */
import type { Chance } from '../simulation/chance.js';
import { Checkout } from '../support/checkout.js';
import type { LocalMachine, LocalSession } from '../support/in-process.js';

export interface Desk {
  machine: LocalMachine;
  repo: Checkout;
  branch: string;
  /** A session in the clone's main worktree, which moves and removes the others. */
  keeper: LocalSession;
}

export interface Agent {
  desk: Desk;
  session: LocalSession;
  /** The files that it edited, for as long as git says that they are unlanded. */
  holds: Set<string>;
}

export interface Turn {
  agent: Agent;
  /** All that work in its worktree, itself included. */
  neighbours: Agent[];
  chance: Chance;
  serial: number;
}

/** What a step did, which is all that a notice after it may claim. */
export interface Deed {
  what: 'edited' | 'reverted' | 'stashed' | 'landed' | 'removed' | 'ended' | 'nothing';
  /** The files that it concerned. */
  paths: string[];
}

const NOTHING: Deed = { what: 'nothing', paths: [] };
const COMMIT = 'git commit -qam Change';

function listed(output: string): string[] {
  return output.split('\n').filter(Boolean);
}

export function unlanded({ repo }: Desk): string[] {
  return listed(repo.git('diff', '--name-only', repo.git('merge-base', 'HEAD', 'origin/main')));
}

export function uncommitted({ repo }: Desk): string[] {
  return listed(repo.git('diff', '--name-only', 'HEAD'));
}

async function edit({ agent, chance, serial }: Turn): Promise<Deed> {
  const { repo } = agent.desk;
  const path = chance.pick(listed(repo.git('ls-files')));
  const line = chance.pick([5, 25]);
  const lines = repo.read(path).split('\n');
  if (chance.happens(0.5))
    await agent.session.edit(path, lines.with(line, `edit ${serial}`).join('\n'), repo);
  else
    await agent.session.shell(
      `perl -pi -e '$_ = "edit ${serial}\\n" if $. == ${line + 1}' ${path}`,
    );
  agent.holds.add(path);
  return { what: 'edited', paths: [path] };
}

async function revert({ agent, chance }: Turn): Promise<Deed> {
  const path = chance.pick(uncommitted(agent.desk));
  if (!path) return NOTHING;
  await agent.session.shell(`git checkout -q -- ${path}`);
  return { what: 'reverted', paths: [path] };
}

async function stash({ agent }: Turn): Promise<Deed> {
  const paths = uncommitted(agent.desk);
  await agent.session.shell('git stash -q');
  return { what: 'stashed', paths };
}

/** Long enough for a scan to find the tree clean, as under a commit hook. */
async function parkAndRestore({ agent }: Turn): Promise<Deed> {
  await agent.session.shell(
    'git diff > ../parked; git checkout -q .; sleep 0.4; git apply ../parked',
  );
  return NOTHING;
}

async function land({ agent }: Turn): Promise<Deed> {
  const paths = unlanded(agent.desk);
  const { code } = await agent.session.shell(`${COMMIT}; git push -q origin HEAD:main`);
  return code === 0 ? { what: 'landed', paths } : NOTHING;
}

async function move({ agent: { desk }, neighbours, serial }: Turn): Promise<Deed> {
  const moved = new Checkout(`${desk.machine.home}/moved-${serial}`, desk.repo.env);
  await desk.keeper.shell(`git worktree move ${desk.repo.root} ${moved.root}`);
  desk.repo = moved;
  for (const { session } of neighbours) Object.assign(session, { repo: moved });
  return NOTHING;
}

async function removeAndAdd({ agent: { desk } }: Turn): Promise<Deed> {
  const paths = unlanded(desk);
  const { root } = desk.repo;
  await desk.keeper.shell(
    `git worktree remove --force ${root} && git worktree add -q ${root} ${desk.branch}`,
  );
  return { what: 'removed', paths };
}

async function endAndReplace({ agent }: Turn): Promise<Deed> {
  const paths = [...agent.holds];
  await agent.session.end();
  agent.session = await agent.desk.machine.session(agent.desk.repo);
  agent.holds.clear();
  return { what: 'ended', paths };
}

export const HABITS: [weight: number, habit: (turn: Turn) => Promise<Deed>][] = [
  [12, edit],
  [2, ({ agent }) => agent.session.shell(COMMIT).then(() => NOTHING)],
  [3, revert],
  [2, stash],
  [2, parkAndRestore],
  [1, land],
  [2, move],
  [2, removeAndAdd],
  [1, endAndReplace],
];
