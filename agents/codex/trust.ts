import { createHash } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Problem } from '../../shared/status.js';
import { listOf, objectOf, type Payload, textOf } from '../common/payload.js';
import type { FoundHook } from '../settings/hook-table.js';

export type TrustedHook = Pick<FoundHook, 'event' | 'entry' | 'position'>;

/** Codex trusts a definition by the hash of its JSON, with defaults filled in and keys sorted. */
function hashOf(eventName: string, group: Payload): string {
  const { async = false, command, timeout, type } = objectOf(listOf(group.hooks)[0]);
  const hooks = [{ async, command, timeout, type }];
  const definition = JSON.stringify({ event_name: eventName, hooks, matcher: group.matcher });
  return `sha256:${createHash('sha256').update(definition).digest('hex')}`;
}

function isTrusted(file: string, hook: TrustedHook, config: Payload): boolean {
  const eventName = hook.event.replace(/\B[A-Z]/g, '_$&').toLowerCase();
  const states = objectOf(objectOf(config.hooks).state);
  const state = objectOf(states[[file, eventName, ...hook.position].join(':')]);
  // For a plugin's hook a second hash follows, which only Codex can check.
  const [trusted] = textOf(state.trusted_hash).split('/');
  return trusted === hashOf(eventName, objectOf(hook.entry)) && state.enabled !== false;
}

/** Codex may have reached its folder through a symbolic link. */
export function namesOf(path: string): string[] {
  return [path, join(realpathSync(dirname(path)), basename(path))];
}

/** Codex skips a hook in silence until the person has trusted it. `names` are those of its file. */
export function trustProblems(names: string[], hooks: TrustedHook[], config: Payload): Problem[] {
  if (objectOf(config.features).hooks === false) {
    const fix = 'Remove "hooks = false" under [features] in its config.toml.';
    return [{ message: 'Codex has every hook turned off.', fix }];
  }
  const skipped = hooks.filter((hook) => !names.some((name) => isTrusted(name, hook, config)));
  if (skipped.length === 0) return [];
  const events = skipped.map(({ event }) => event).join(', ');
  return [
    {
      message: `Codex skips Runi's hooks for ${events}: they are not trusted yet, or turned off.`,
      fix: 'Start codex and trust them when it asks, or with /hooks.',
    },
  ];
}
