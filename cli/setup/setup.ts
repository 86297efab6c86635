import {
  INSTALLERS,
  type InstallContext,
  type Installer,
  installContextOf,
} from '../../agents/installers.js';
import { applyChanges } from '../../agents/settings/apply.js';
import { MovedFolders } from '../../agents/settings/moved-folders.js';
import { chosenSettings, inspect } from '../../daemon/inspect.js';
import { UsageError } from '../../shared/errors.js';
import { type Home, homeOf } from '../../shared/node/home.js';
import { settingsInForce } from '../../shared/settings.js';
import { inert, quoted } from '../../shared/text.js';
import { examine } from '../doctor/examine.js';
import { renderChecks } from '../doctor/render.js';
import { colors, note, print } from '../output.js';
import { pathLabel } from '../render/layout.js';
import { renderModeChange } from '../render/mode.js';
import { type AgentPlan, describePlan } from './describe.js';
import { installFolderOf, RUNS_FROM_CACHE, useThisInstall } from './install.js';
import { rememberFolders } from './made-folders.js';
import { askOffers, type Choices, openOffers, settingsOf } from './offers.js';
import { pathAdvice } from './path-advice.js';
import { canAsk, requireConsent } from './questions.js';

export interface SetupFlags extends Choices {
  agent?: string[];
  yes?: boolean;
  dryRun?: boolean;
}

const AGENT_NAMES = INSTALLERS.map(({ name }) => name).join(', ');

function chooseAgents(names: string[] | undefined, context: InstallContext): Installer[] {
  if (!names) return INSTALLERS.filter((installer) => installer.isInstalled(context));
  return [...new Set(names)].map((name): Installer => {
    const installer = INSTALLERS.find((known) => known.name === name);
    if (installer) return installer;
    throw new UsageError(`Runi knows no agent ${quoted(name)}.`, `Use one of ${AGENT_NAMES}.`);
  });
}

interface Tracking {
  needed: boolean;
  line: string;
  /** What the person has to do, where setup cannot. */
  pending?: string;
}

async function planTracking(home: Home): Promise<Tracking> {
  const { repository, workspaces } = await inspect(home, process.cwd());
  if (!repository) {
    const pending = 'In a repository, run: runi track';
    return { needed: false, line: 'This folder is in no git repository.', pending };
  }
  const name = colors.bold(inert(repository.name));
  // Tracking again would hand a repository that was kept local to the workspace.
  if (repository.tracked) return { needed: false, line: `${name}: already tracked` };
  const [workspace, another] = workspaces;
  if (another) {
    const pending = 'Choose its team with: runi track --workspace NAME';
    return { needed: false, line: `${name}: this machine is in several workspaces`, pending };
  }
  const scope = workspace ? `for the workspace ${inert(workspace.name)}` : 'on this machine only';
  return { needed: true, line: `${name}: track ${scope}` };
}

export async function setup(flags: SetupFlags): Promise<void> {
  const home = homeOf();
  const chosen = chosenSettings(home);
  const besidePlugin = flags.agent !== undefined;
  const context = { ...installContextOf(home, settingsInForce(chosen).mode), besidePlugin };
  const agents = chooseAgents(flags.agent, context);
  const planAgents = ({ mode = context.mode, statusline }: Choices): AgentPlan[] =>
    agents.map((installer) => ({
      installer,
      changes: installer.install({ ...context, mode, statusLine: statusline }),
    }));

  const plans = planAgents(flags);
  const changing = plans
    .filter(({ changes }) => changes.length > 0)
    .map(({ installer }) => installer);
  const tracking = await planTracking(home);
  print(tracking.line, ...plans.flatMap((plan) => describePlan(plan, home)));
  if (agents.length === 0) print(`No agent was found. Name one with --agent: ${AGENT_NAMES}.`);
  for (const [key, value] of settingsOf(flags)) print(`Set ${key} to ${value}`);
  if (RUNS_FROM_CACHE) print(`Copy Runi to ${pathLabel(installFolderOf(home))}`);
  if (flags.dryRun) return print('', 'This was a dry run, so nothing has changed.');

  const hasChanges = tracking.needed || changing.length > 0;
  if (hasChanges) await requireConsent(flags.yes);
  const offers = openOffers({ given: flags, chosen, changing, context });
  const mayAsk = !flags.yes && canAsk();
  const choices = { ...flags, ...(mayAsk && (await askOffers(offers))) };

  // The daemon goes first: if it cannot start, no agent is left with hooks that lead nowhere.
  const call = await useThisInstall(home);
  // Planned afresh, since a running agent may have saved its settings while the question stood.
  const changes = planAgents(choices).flatMap((plan) => plan.changes);
  rememberFolders(home, applyChanges(changes));
  new MovedFolders(home, ({ message }) => note(message)).remember(agents, context.env);
  if (tracking.needed) await call('track', { cwd: process.cwd() });
  for (const [key, value] of settingsOf(choices)) {
    print(...renderModeChange(await call('config', { key, value })));
  }

  print('', ...renderChecks(await examine(home, process.cwd())), '');
  print(...changing.flatMap(({ afterInstall }) => afterInstall ?? []));
  if (!mayAsk) print(...offers.map(({ hint }) => hint));
  const restart = changes.length > 0 ? ' Restart any agent that is running.' : '';
  print(`Runi is set up.${restart}`);
  if (tracking.pending) print(`It tracks nothing here yet. ${tracking.pending}`);
  print(...pathAdvice(process.env));
}
