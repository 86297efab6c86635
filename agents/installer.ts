import type { Mode } from '../shared/settings.js';
import type { Problem } from '../shared/status.js';
import type { PluginPart } from './plugin.js';

export interface InstallContext {
  /** The user's home folder. */
  home: string;
  env: NodeJS.ProcessEnv;
  /** The absolute path of `~/.runi/bin/runi`. */
  launcher: string;
  mode: Mode;
  /** Add `runi statusline`, where the agent can have a status line and has none. */
  statusLine?: boolean;
  /** Register hooks and the server even with an agent that has them from the plugin. */
  besidePlugin?: boolean;
}

/** Null stands for no file. */
export interface FileChange {
  path: string;
  before: string | null;
  after: string | null;
  summary: string;
}

/** A hook's command as it is registered, and a payload that changes nothing. */
export interface Probe {
  command: string;
  payload: object;
}

export interface Inspection {
  /** By setup. */
  registered: boolean;
  /** The agent has the plugin turned on for the user. */
  hasPlugin?: boolean;
  problems: Problem[];
  probe?: Probe;
}

/** Only reads and plans. Settings that do not parse fail a plan, and are a problem to `inspect`. */
export interface Installer {
  name: string;
  title: string;
  /** The environment variables that move the agent's settings. */
  folderVariables: string[];
  isInstalled(context: InstallContext): boolean;
  install(context: InstallContext): FileChange[];
  uninstall(context: InstallContext): FileChange[];
  /** Brings registered hooks in line with the context, and changes nothing else. */
  updateHooks(context: InstallContext): FileChange[];
  inspect(context: InstallContext): Inspection;
  /** What the user still has to do. */
  afterInstall?: string;
  plugin?: PluginPart;
}
