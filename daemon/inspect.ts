/** What doctor can learn of a directory from the stored state alone. It changes nothing. */

import { resolve } from 'node:path';
import { UsageError } from '../shared/errors.js';
import { type Coverage, coverageOf } from '../shared/names/languages.js';
import type { Home } from '../shared/node/home.js';
import type { Policy } from '../shared/policy.js';
import type { Settings } from '../shared/settings.js';
import type { Problem } from '../shared/status.js';
import { quoted } from '../shared/text.js';
import { whyBranchesLack, whyNoBase } from './engine/forecast/target-doubts.js';
import { unseenSubmodules, unseenWorktrees } from './engine/unseen-checkouts.js';
import { type Clone, readIdentity } from './git/identity.js';
import { type Checkout, locate } from './git/locate.js';
import { refReaderOf } from './git/ref-reader.js';
import { integrationOf, sharedBranchNames } from './git/refs.js';
import { readPolicy } from './git/root-files.js';
import { gitFields, indexOf, runGit, splitFields } from './git/run.js';
import { readStatus } from './git/status.js';
import { problemOfOffer } from './model/notices/tracking.js';
import { nameOf } from './model/repositories.js';
import { Cache } from './platform/cache.js';
import { systemClock } from './platform/clock.js';
import { StateFiles } from './platform/state-files.js';
import { webSocketDial } from './platform/web-socket.js';
import { type Reader, readBranchRules } from './privacy/branch-rules.js';
import { PrivacyRules } from './privacy/rules.js';
import { Preferences } from './store/preferences.js';
import { Registry } from './store/registry.js';
import type { WorkspaceEvents } from './team/workspace.js';
import { Workspaces } from './team/workspaces.js';
import type { Branches } from './work/branches.js';
import { targetsUnder } from './work/targets.js';
import { handedOverRules } from './worktree/scan/left-branches.js';
import { SavedScanFile } from './worktree/scan/saved-scan.js';

export interface Inspection {
  repository:
    | {
        name: string;
        tracked: boolean;
        workspace?: string;
        isKeptLocal?: boolean;
        /** A workspace tracks it, and the owner has not answered. */
        offer?: Problem;
        whyUntracked?: Problem;
      }
    | undefined;
  /** The path asked about, or else the changed files, where a rule hides them. */
  ignored: { path: string; rule: string }[];
  unreadable?: string;
  /** The languages of the committed files. */
  languages?: Coverage;
  /** The default branch, the names of all shared ones, and the policy that gives each its role. */
  branches?: { main: string | undefined; names: string[]; policy: Policy };
  paused: boolean;
  workspaces: { name: string; url: string }[];
  /** The record of them is gone. */
  lost?: Problem;
  problems: Problem[];
}

const MOST_EXPLAINED = 20;

const unheeded = (): void => {};
/** Nothing here ticks the workspaces, so they neither connect nor have anything to report. */
const NO_EVENTS: WorkspaceEvents = {
  rosterChanged: unheeded,
  repositoriesChanged: unheeded,
  claimsLost: unheeded,
  claimsChanged: unheeded,
  claimsHanded: unheeded,
  heardDirect: unheeded,
  reachChanged: unheeded,
  changed: unheeded,
  failed: unheeded,
};

function identify(registry: Registry, clone: Clone): Inspection['repository'] {
  const tracked = registry.find(clone);
  if (tracked) {
    const workspace = tracked.workspace.name ?? undefined;
    const offered = registry.offerOf({ ...tracked, clone });
    const offer = offered && problemOfOffer(offered);
    const { id, name } = tracked.repository;
    return { name, tracked: true, workspace, offer, isKeptLocal: registry.isKeptLocal(id) };
  }
  return { name: nameOf(clone), tracked: false, whyUntracked: registry.whyUntracked(clone) };
}

async function explain(
  privacy: PrivacyRules,
  paths: Iterable<string>,
): Promise<Inspection['ignored']> {
  const ignored: Inspection['ignored'] = [];
  for (const path of [...(await privacy.hidden(paths))].slice(0, MOST_EXPLAINED)) {
    ignored.push({ path, rule: (await privacy.explain(path)) ?? 'a rule' });
  }
  return ignored;
}

async function readBranches(
  reader: Reader,
  base?: string,
): Promise<Pick<Branches, 'clone' | 'targets'>> {
  const { checkout, cache } = reader;
  const clone = await refReaderOf(checkout, cache).read(checkout);
  const main = integrationOf(clone.refs, base);
  return {
    clone,
    targets: targetsUnder(await readPolicy(reader, clone, main?.refs[0]?.commit), clone.refs, main),
  };
}

/** The paths that are uncommitted, or committed since the merge base with `tip`, if there is one. */
async function readChanged(
  checkout: Checkout,
  tip?: string,
): Promise<{ paths: string[]; hasBase: boolean }> {
  const { head, dirty } = await readStatus(checkout);
  const args = [
    'diff-tree',
    '-r',
    '-z',
    '--name-only',
    '--merge-base',
    tip ?? 'HEAD',
    'HEAD',
    '--',
  ];
  const { code, stdout } = await runGit(checkout, args, { answers: [128] });
  const hasBase = head === undefined || (code === 0 && tip !== undefined);
  return { paths: [...dirty.keys(), ...splitFields(stdout)], hasBase };
}

/** Damage is left to `inspect` to report. */
export function chosenSettings(home: Home): Partial<Settings> {
  return new Preferences(new StateFiles(home, unheeded)).chosen;
}

export async function inspect(home: Home, cwd: string, path?: string): Promise<Inspection> {
  const problems: Problem[] = [];
  const files = new StateFiles(home, (problem) => problems.push(problem));
  const around = { dial: webSocketDial(home), now: systemClock.now, random: Math.random };
  const workspaces = new Workspaces(files, around, NO_EVENTS);
  const registry = new Registry(files, workspaces);
  const machine = {
    paused: new Preferences(files).paused,
    workspaces: workspaces.joined.map(({ name, url }) => ({ name: name ?? '', url: url ?? '' })),
    lost: workspaces.problems[0],
    problems,
  };

  const located = locate(resolve(cwd, path ?? '.'));
  if (!located && path !== undefined && locate(cwd)) {
    throw new UsageError(`${quoted(path)} is not in a worktree.`, 'Give a path inside one.');
  }
  if (!located) return { ...machine, repository: undefined, ignored: [] };
  const { checkout } = located;
  const privacy = new PrivacyRules(checkout, home);
  const cache = new Cache();
  const reader = { checkout, store: checkout, cache };
  const clone = await readIdentity(checkout, cache);
  const repository = identify(registry, clone);
  const base = registry.find(clone)?.repository.base;
  const branches = await readBranches(reader, base);
  const { all, policy, problem } = branches.targets;
  const { parked = [], landed } = new SavedScanFile(home, checkout.root, unheeded).read() ?? {};
  const left = parked.map(([branch]) => branch).filter((branch) => !landed?.includes(branch));
  const stored = await readBranchRules(reader, branches.clone, all, left, 'HEAD');
  privacy.setBranchRules([...stored, ...handedOverRules(parked)]);

  const changed = await readChanged(checkout, all[0]?.refs[0]?.commit);
  const gaps = [
    ...whyBranchesLack(checkout.root, branches.clone),
    ...(changed.hasBase ? [] : whyNoBase(checkout.root, branches)),
    ...(problem ? [problem] : []),
    ...unseenWorktrees(checkout),
  ];
  const roles = { main: all[0]?.branch, policy, names: sharedBranchNames(branches.clone.refs) };
  const ignored = await explain(privacy, located.path && path ? [located.path] : changed.paths);
  const isTracked = async (submodule: Checkout): Promise<boolean> =>
    registry.find(await readIdentity(submodule, cache)) !== undefined;
  if (repository?.tracked)
    problems.push(...gaps, ...(await unseenSubmodules(checkout, privacy, isTracked)));
  const paths = await gitFields(checkout, ['ls-files', '-z'], { index: indexOf(checkout) });
  const languages = coverageOf(paths);
  return {
    ...machine,
    repository,
    ignored,
    languages,
    branches: roles,
    unreadable: privacy.unreadable(),
  };
}
