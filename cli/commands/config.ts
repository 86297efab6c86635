import { Argument, type Command } from 'commander';
import { SETTINGS, type SettingKey, type Settings, UNSET } from '../../shared/settings.js';
import { call, type JsonFlag, show } from '../ask.js';
import { jsonOption } from '../json-option.js';
import { colors } from '../output.js';
import { table } from '../render/layout.js';
import { renderModeChange } from '../render/mode.js';

const KEYS = Object.keys(SETTINGS) as SettingKey[];

const MEANINGS: Record<SettingKey, string> = {
  guard: "an edit under another session's claim",
  'edit-notes': 'notices after edits and shell commands too',
  unmerged: 'a conflict with work that no live session holds',
  inbox: 'whose messages reach the model',
  mode: 'agents hear at their next prompt, or while they work too',
  fetch: 'how often to prefetch branches, as any length of time',
  'stop-check': 'a model that is about to finish hears its conflicts and breaks',
  try: 'build your own worktrees together when a turn ends',
};

const EXAMPLES = `Examples:
  runi config                    list the settings
  runi config mode autonomous    warn agents within a turn, for long or headless runs
  runi config fetch 5m           see teammates' pushes without fetching yourself
  runi config guard deny         refuse a repeated edit under another session's claim
`;

function renderSettings(settings: Settings, keys: SettingKey[]): string[] {
  return table(
    keys.map((key) => [
      key,
      colors.bold(settings[key]),
      colors.dim(`${MEANINGS[key]} (${SETTINGS[key].join(', ')})`),
    ]),
  );
}

async function config(
  key: SettingKey | undefined,
  value: string | undefined,
  flags: JsonFlag,
): Promise<void> {
  show(await call('config', { key, value }), flags, (settings): string[] => {
    if (key === undefined) return renderSettings(settings, KEYS);
    if (value === undefined) return [settings[key]];
    return [...renderSettings(settings, [key]), ...renderModeChange(settings)];
  });
}

export function registerConfig(program: Command): void {
  program
    .command('config')
    .description("list, read or set this machine's settings")
    .addArgument(new Argument('[key]', 'a setting').choices(KEYS))
    .argument('[value]', `its new value, in force at once, or "${UNSET}" to unset it`)
    .addOption(jsonOption())
    .addHelpText('before', EXAMPLES)
    .action(config);
}
