import { existsSync, rmSync } from 'node:fs';
import { runningTrials, trialsIn } from '../../actions/trial/folders.js';
import { INSTALLERS, installContextOf } from '../../agents/installers.js';
import { applyChanges } from '../../agents/settings/apply.js';
import { MovedFolders } from '../../agents/settings/moved-folders.js';
import { RuniError } from '../../shared/errors.js';
import { stopDaemon } from '../../shared/node/daemon-process.js';
import { type Home, homeOf } from '../../shared/node/home.js';
import { removeLauncher } from '../../shared/node/launcher.js';
import { readDaemonPid } from '../../shared/node/pid-file.js';
import { ancestorsOf } from '../../shared/node/processes.js';
import { note, print } from '../output.js';
import { pathLabel } from '../render/layout.js';
import { type AgentPlan, describePlan } from './describe.js';
import { removeEmptyFolders } from './made-folders.js';
import { requireConsent } from './questions.js';

export interface UninstallFlags {
  yes?: boolean;
  dryRun?: boolean;
}

/** A trial would lose its files, and start the daemon again to report that. The daemon's own end with it. */
async function requireNoTrial(home: Home): Promise<void> {
  for (const trial of await runningTrials(home)) {
    const ancestors = await ancestorsOf(trial);
    if (ancestors.some(({ pid }) => pid === readDaemonPid(home))) continue;
    throw new RuniError(
      `A trial is running, in process ${trial}.`,
      'Let it end, or stop it, and run the command again.',
    );
  }
}

export async function uninstall(flags: UninstallFlags): Promise<void> {
  const home = homeOf();
  // Every mode's hooks are removed alike.
  const context = installContextOf(home, 'prompt');
  const folders = new MovedFolders(home, ({ message }) => note(message));
  const planAgents = (): AgentPlan[] =>
    INSTALLERS.map((installer) => ({
      installer,
      changes: folders.planEverywhere(installer, 'uninstall', context),
    }));

  const plans = planAgents().filter(({ changes }) => changes.length > 0);
  if (
    plans.length === 0 &&
    ![context.launcher, trialsIn(home)].some(existsSync) &&
    readDaemonPid(home) === undefined
  ) {
    return print('Runi is not set up, so there is nothing to remove.');
  }
  print(...plans.flatMap((plan) => describePlan(plan, home)));
  print(`Stop the daemon, and delete ${pathLabel(context.launcher)}`);
  if (existsSync(trialsIn(home)))
    print(`Delete the trials' folders in ${pathLabel(trialsIn(home))}`);
  if (flags.dryRun) return print('', 'This was a dry run, so nothing has changed.');
  await requireConsent(flags.yes);
  await requireNoTrial(home);

  applyChanges(planAgents().flatMap(({ changes }) => changes));
  removeEmptyFolders(home);
  folders.forget();
  // Running agents keep their hooks. Without the launcher, those cannot start the daemon again.
  removeLauncher(home);
  await stopDaemon(home);
  // A daemon that was still starting has written it back.
  removeLauncher(home);
  rmSync(trialsIn(home), { recursive: true, force: true, maxRetries: 3 });
  print(
    '',
    'Runi is removed from your agents, and its daemon has stopped.',
    `Its settings and memberships stay in ${pathLabel(home.root)}. Delete that folder to forget them.`,
  );
}
