import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import type { Probe } from '../../agents/installer.js';
import { INSTALLERS, type Installer, installContextOf } from '../../agents/installers.js';
import { shellCommand } from '../../agents/settings/commands.js';
import { chosenSettings } from '../../daemon/inspect.js';
import type { Home } from '../../shared/node/home.js';
import { probeReceipt } from '../../shared/node/hook-payload.js';
import { readLastHook } from '../../shared/node/last-hooks.js';
import { launcherPathOf } from '../../shared/node/launcher.js';
import { settingsInForce } from '../../shared/settings.js';
import { SECOND, shortAge } from '../../shared/timing.js';
import { type Finding, fail, ok, skipped, warn, warnOf } from './check.js';
import type { DaemonState } from './daemon.js';

/** Longer than a hook's own deadline, since all agents' hooks run at once here. */
const PROBE_SECONDS = 5;

/** Runs the command as the agent would, and gives what it printed. */
function runProbe({ command: line, payload }: Probe, home: Home): Promise<string> {
  const { command, args } = shellCommand(launcherPathOf(home), line);
  const env = { ...process.env, RUNI_HOOK_TIMEOUT: String(PROBE_SECONDS) };
  const options = { env, timeout: 2 * PROBE_SECONDS * SECOND };
  return new Promise((resolve): void => {
    const { stdin } = execFile(command, args, options, (_error, stdout): void => resolve(stdout));
    // A hook whose launcher is missing exits without reading.
    stdin?.on('error', (): void => {}).end(JSON.stringify(payload));
  });
}

function hookHistory(home: Home, agent: string): string {
  const lastHook = readLastHook(home, agent);
  if (!lastHook) return 'It has sent none yet.';
  return `It last sent one ${shortAge(Date.now() - lastHook)} ago.`;
}

function checkPlugin({ name, title }: Installer, home: Home): Finding {
  if (!existsSync(launcherPathOf(home))) {
    return fail(`${title}: the plugin's hooks do not find Runi.`, 'runi setup');
  }
  return ok(`${title}: the plugin brings the hook. ${hookHistory(home, name)}`);
}

function checkBoth({ title, plugin }: Installer): Finding {
  return warn(
    `${title} has Runi from both setup and the plugin. Each event counts once, but starts two hooks.`,
    `Remove the plugin: ${plugin?.removal}`,
  );
}

async function checkHook(
  { name, title }: Installer,
  probe: Probe,
  home: Home,
  daemon: DaemonState,
): Promise<Finding> {
  if (daemon.state === 'silent') return skipped(`${title}'s hook needs a daemon that answers`);
  const printed = await runProbe(probe, home);
  const history = hookHistory(home, name);
  const works =
    printed === probeReceipt('daemon') ||
    (printed === probeReceipt('launcher') && daemon.state === 'stopped');
  if (works) return ok(`${title}: the hook works. ${history}`);
  return fail(
    `${title}: the hook does not reach Runi (${probe.command}). ${history}`,
    `runi setup --agent ${name}`,
  );
}

async function checkAgent(
  installer: Installer,
  home: Home,
  daemon: DaemonState,
): Promise<Finding[]> {
  const context = installContextOf(home, settingsInForce(chosenSettings(home)).mode);
  const { registered, hasPlugin, problems, probe } = installer.inspect(context);
  if (registered) {
    const hook = probe ? [await checkHook(installer, probe, home, daemon)] : [];
    // That Runi answers the hook says little while the agent may not run it.
    const told = hook.filter(({ status }) => status !== 'ok' || problems.length === 0);
    return [...problems.map(warnOf), ...(hasPlugin ? [checkBoth(installer)] : []), ...told];
  }
  if (hasPlugin) return problems.length > 0 ? problems.map(warnOf) : [checkPlugin(installer, home)];
  if (problems.length > 0) return problems.map(({ message, fix }) => fail(message, fix));
  if (!installer.isInstalled(context)) return [];
  const message = `${installer.title} is installed but not set up, so it hears no warnings.`;
  return [warn(message, `runi setup --agent ${installer.name}`)];
}

export async function checkAgents(home: Home, daemon: DaemonState): Promise<Finding[]> {
  const perAgent = await Promise.all(INSTALLERS.map((agent) => checkAgent(agent, home, daemon)));
  const findings = perAgent.flat();
  if (findings.length > 0) return findings;
  return [warn('No agent is set up, and none was found.', 'runi setup --agent NAME')];
}
