import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { RuniError } from '../../shared/errors.js';
import type { Problem } from '../../shared/status.js';
import type { FileChange, Inspection, InstallContext, Installer, Probe } from '../installer.js';
import type { PluginPart } from '../plugin.js';
import type { Registration } from './files.js';
import type { JsonRegistration } from './json-registration.js';

export const PROBE_SESSION = 'runi-doctor';

/** One agent's files, as found from a home and an environment. */
export interface AgentSetup {
  folder: string;
  registrations: Registration[];
  probe(): Probe | undefined;
  /** What keeps hooks from running although they are registered. */
  problems?(): Problem[];
  plugin?: {
    isEnabled(): boolean;
    /** What setup has to add even so. */
    registrations?: Registration[];
    problems(): Problem[];
  };
}

export interface InstallerDefinition {
  name: string;
  title: string;
  programs: string[];
  folderVariables: string[];
  afterInstall?: string;
  plugin?: PluginPart;
  locate(context: InstallContext): AgentSetup;
}

export function probeOf(file: JsonRegistration, event: string, payload: object): Probe | undefined {
  const hook = file.hooks().find((found) => found.event === event);
  return hook && { command: hook.command, payload };
}

function isOnPath(program: string, env: NodeJS.ProcessEnv): boolean {
  const directories = env.PATH?.split(delimiter) ?? [];
  return directories.some((directory) => existsSync(join(directory, program)));
}

/** Whether the agent has its hooks from the plugin, and none from setup. */
function hasOnlyPlugin(setup: AgentSetup): boolean {
  return setup.plugin?.isEnabled() === true && !setup.probe();
}

function install(setup: AgentSetup, { besidePlugin }: InstallContext): FileChange[] {
  const isLeftToPlugin = !besidePlugin && hasOnlyPlugin(setup);
  const registrations = isLeftToPlugin ? setup.plugin?.registrations : setup.registrations;
  return registrations?.flatMap((file) => file.install()) ?? [];
}

function inspect(name: string, setup: AgentSetup): Inspection {
  if (hasOnlyPlugin(setup)) {
    return { registered: false, hasPlugin: true, problems: setup.plugin?.problems() ?? [] };
  }
  const registered = setup.registrations.some((file) => file.isPresent());
  if (!registered) return { registered, problems: [] };
  const outdated = setup.registrations
    .filter((file) => file.install().length > 0)
    .map((file) => ({
      message: `Runi's entries in ${file.path} are missing or out of date.`,
      fix: `runi setup --agent ${name}`,
    }));
  const problems = [...outdated, ...(setup.problems?.() ?? [])];
  return { registered, hasPlugin: setup.plugin?.isEnabled(), problems, probe: setup.probe() };
}

export function defineInstaller(definition: InstallerDefinition): Installer {
  const { name, title, programs, folderVariables, afterInstall, plugin, locate } = definition;
  return {
    name,
    title,
    folderVariables,
    afterInstall,
    plugin,
    isInstalled: (context) =>
      existsSync(locate(context).folder) ||
      programs.some((program) => isOnPath(program, context.env)),
    install: (context) => install(locate(context), context),
    uninstall: (context) => locate(context).registrations.flatMap((file) => file.uninstall()),
    updateHooks: (context) =>
      locate(context).registrations.flatMap((file) => file.updateHooks?.() ?? []),
    inspect(context: InstallContext): Inspection {
      try {
        return inspect(name, locate(context));
      } catch (error) {
        if (!(error instanceof RuniError)) throw error;
        return { registered: false, problems: [{ message: error.message, fix: error.fix ?? '' }] };
      }
    },
  };
}
