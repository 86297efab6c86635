/**
 * The variables that say how to reach a relay, and where git's global excludes are. They are kept in
 * the home, because a hook can start the daemon with none of them.
 */
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Home, makePrivateDirectory } from './home.js';

const PROXY_VARIABLES = ['HTTPS_PROXY', 'HTTP_PROXY', 'NO_PROXY'] as const;
const FILE_VARIABLES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'XDG_CONFIG_HOME'] as const;

type Variable = (typeof PROXY_VARIABLES | typeof FILE_VARIABLES)[number];
export type NetworkSettings = Partial<Record<Variable, string>>;

function pathOf(home: Home): string {
  return join(home.root, 'network.json');
}

function settingsIn(env: NodeJS.ProcessEnv): NetworkSettings {
  const settings: NetworkSettings = {};
  for (const name of PROXY_VARIABLES) {
    // As in curl, the name in lower case comes first.
    const value = env[name.toLowerCase()] || env[name];
    if (value) settings[name] = value;
  }
  for (const name of FILE_VARIABLES) {
    if (env[name]) settings[name] = resolve(env[name]);
  }
  return settings;
}

export function readNetworkSettings(home: Home): NetworkSettings {
  try {
    return JSON.parse(readFileSync(pathOf(home), 'utf8')) ?? {};
  } catch {
    // Nothing was kept, and the next start that has the variables keeps them.
    return {};
  }
}

/** For a command that a person types: what its environment lacks is forgotten. */
export function replaceNetworkSettings(home: Home, env: NodeJS.ProcessEnv): void {
  const settings = settingsIn(env);
  if (Object.keys(settings).length === 0) {
    rmSync(pathOf(home), { force: true });
    return;
  }
  // Not written again, so that a full disk does not cost what is there.
  if (JSON.stringify(settings) === JSON.stringify(readNetworkSettings(home))) return;
  makePrivateDirectory(home.root);
  // A proxy's address can hold a password.
  writeFileSync(pathOf(home), JSON.stringify(settings), { mode: 0o600 });
}

/** For an environment that may have been stripped: what it lacks stays as it was. */
export function addNetworkSettings(home: Home, env: NodeJS.ProcessEnv): void {
  try {
    replaceNetworkSettings(home, { ...readNetworkSettings(home), ...settingsIn(env) });
  } catch {
    // A disk that cannot be written is reported by the state that matters, and stops no start.
  }
}
