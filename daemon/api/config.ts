import type { Params, Results } from '../../shared/local-api.js';
import type { Engine } from '../engine/engine.js';

export async function config(
  { preferences, home }: Pick<Engine, 'preferences' | 'home'>,
  { key, value }: Params<'config'>,
): Promise<Results['config']> {
  if (key !== undefined) preferences.configure(key, value);
  if (key !== 'mode' || value === undefined) return preferences.settings;
  // Loaded on first use, since the installers bring parsers that most daemons never need.
  const { followMode } = await import('../../agents/follow-mode.js');
  const { settings } = preferences;
  return { ...settings, hooks: followMode(home, settings.mode) };
}
