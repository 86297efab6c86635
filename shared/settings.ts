/** The keys of `runi config`. The first value of each is its default. */
export const SETTINGS = {
  guard: ['warn', 'deny', 'off'],
  'edit-notes': ['off', 'on'],
  unmerged: ['list', 'warn'],
  inbox: ['team', 'own', 'off'],
  mode: ['prompt', 'autonomous'],
  /** Or any other length of time. */
  fetch: ['off', '5m', '1h'],
  'stop-check': ['off', 'on'],
  try: ['off', 'auto'],
} as const;

export type SettingKey = keyof typeof SETTINGS;
export type Settings = {
  [Key in SettingKey]: Key extends 'fetch' ? string : (typeof SETTINGS)[Key][number];
};
export type Mode = Settings['mode'];

/** As a value, it takes the owner's choice away. */
export const UNSET = 'default';

const DEFAULTS = Object.fromEntries(
  Object.entries(SETTINGS).map(([key, [first]]) => [key, first]),
) as Settings;

const AUTONOMOUS = { 'edit-notes': 'on', unmerged: 'warn' } as const;

/** The settings that the mode decides, unless the owner has set them. */
export const FOLLOWING_MODE = Object.keys(AUTONOMOUS) as SettingKey[];

/** Yes means `autonomous`. */
export const MODE_QUESTION =
  'Warn agents while they work, and not only at their next prompt? Say yes for long or headless runs.';

/** What the owner chose outranks what the mode implies. */
export function settingsInForce(chosen: Partial<Settings>): Settings {
  return { ...DEFAULTS, ...(chosen.mode === 'autonomous' && AUTONOMOUS), ...chosen };
}
