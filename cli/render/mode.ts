import type { Results } from '../../shared/local-api.js';
import { FOLLOWING_MODE, settingsInForce, UNSET } from '../../shared/settings.js';
import { colors } from '../output.js';

/** What a change of mode did to agents' hooks, and what it could not do. */
export function renderModeChange(settings: Results['config']): string[] {
  const { mode, hooks } = settings;
  if (!hooks) return [];
  const implied = settingsInForce({ mode });
  const outranking = FOLLOWING_MODE.filter((key) => settings[key] !== implied[key]);
  const agents = new Intl.ListFormat('en').format(hooks.changed);
  return [
    ...(agents ? [`Updated Runi's hooks in ${agents}. Restart any agent that is running.`] : []),
    ...outranking.map(
      (key) =>
        `${key} stays ${settings[key]}, as you set it. To follow the mode: runi config ${key} ${UNSET}`,
    ),
    ...hooks.problems.flatMap(({ message, fix }) => [colors.yellow(message), `Fix: ${fix}`]),
  ];
}
