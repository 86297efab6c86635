/** What the machine's owner has chosen. Neither a repository nor a teammate can change it. */
import { z } from 'zod';
import { parseDuration } from '../../shared/duration.js';
import { RuniError } from '../../shared/errors.js';
import type { Mutes } from '../../shared/local-api.js';
import type { StoredFile } from '../../shared/node/stored-file.js';
import type { Sharing } from '../../shared/presence.js';
import {
  SETTINGS,
  type SettingKey,
  type Settings,
  settingsInForce,
  UNSET,
} from '../../shared/settings.js';
import { quoted } from '../../shared/text.js';
import { SECOND } from '../../shared/timing.js';
import type { StateFiles } from '../platform/state-files.js';

function isInterval(value: string): boolean {
  try {
    return value === 'off' || parseDuration(value) >= SECOND;
  } catch {
    return false;
  }
}

const chosenSchema = z.object(
  Object.fromEntries(
    Object.entries(SETTINGS).map(([key, values]) => [
      key,
      (key === 'fetch' ? z.string().refine(isInterval) : z.enum(values)).optional(),
    ]),
  ),
) as z.ZodType<Partial<Settings>>;

const DEFAULT_SHARING: Sharing = { prompts: false, lines: true };

const sharingSchema = z.object({
  prompts: z.boolean(),
  lines: z.boolean(),
  diffs: z.boolean().optional(),
});

const preferencesSchema = z.object({
  settings: chosenSchema.default({}),
  /** Version 0.1 stores every default in `settings` too, and drops this mark. */
  onlyChosen: z.boolean().default(false),
  paused: z.boolean().default(false),
  sharing: sharingSchema.default(DEFAULT_SHARING),
  /** By repository id, for every clone, and by clone, for when it becomes another repository. */
  repositorySharing: z.record(z.string(), sharingSchema.partial()).default({}),
  /** By worktree. */
  mutes: z
    .record(z.string(), z.object({ patterns: z.array(z.string()), sessions: z.array(z.string()) }))
    .default({}),
});
type Stored = z.infer<typeof preferencesSchema>;

const NO_MUTES: Mutes = { patterns: [], sessions: [] };

/** A switch that is left out stays as it is, and null takes its setting away. */
export type Turns = { [Switch in keyof Sharing]?: boolean | null | undefined };

function turned(old: Partial<Sharing> | undefined, turns: Turns): Partial<Sharing> {
  const { prompts = old?.prompts, lines = old?.lines, diffs = old?.diffs } = turns;
  return {
    ...(typeof prompts === 'boolean' && { prompts }),
    ...(typeof lines === 'boolean' && { lines }),
    ...(typeof diffs === 'boolean' && { diffs }),
  };
}

function isSettingKey(key: string): key is SettingKey {
  return Object.hasOwn(SETTINGS, key);
}

/** Where defaults were stored with the choices, only a value that differs is known to be chosen. */
function withOnlyChosen(stored: Stored): Stored {
  if (stored.onlyChosen) return stored;
  const chosen = Object.entries(stored.settings).filter(
    ([key, value]) => value !== SETTINGS[key as SettingKey][0],
  );
  return { ...stored, settings: Object.fromEntries(chosen), onlyChosen: true };
}

export class Preferences {
  private readonly file: StoredFile<Stored>;
  private stored: Stored;

  constructor(
    files: StateFiles,
    private readonly changed: () => void = (): void => {},
  ) {
    const format = { version: 1, schema: preferencesSchema, precious: true };
    this.file = files.open('preferences.json', format);
    // What was lost may have been a pause or a switch, so nothing is shared until the owner says.
    const stored = this.file.read() ?? preferencesSchema.parse({ paused: this.file.isLost });
    this.stored = withOnlyChosen(stored);
  }

  get settings(): Settings {
    return settingsInForce(this.chosen);
  }

  /** The settings that the owner has set. */
  get chosen(): Partial<Settings> {
    return this.stored.settings;
  }

  get paused(): boolean {
    return this.stored.paused;
  }

  /** The machine's switches or, given the keys of a repository, those in force there. */
  sharing(keys: string[] = []): Sharing {
    const { diffs, ...others } = { ...this.stored.sharing, ...this.overrides(keys) };
    // Absent means off, as it does for a teammate whose Runi lacks the switch.
    return diffs ? { ...others, diffs } : others;
  }

  /** The switches that are set for the repository itself. */
  overrides(keys: string[]): Partial<Sharing> {
    return Object.assign({}, ...keys.map((key) => this.stored.repositorySharing[key]));
  }

  mutes(root: string): Mutes {
    return this.stored.mutes[root] ?? NO_MUTES;
  }

  /** Checks the key and, given a value, sets it. */
  configure(key: string, value: string | undefined): void {
    if (!isSettingKey(key)) {
      const keys = Object.keys(SETTINGS).join(', ');
      throw new RuniError(`There is no setting ${quoted(key)}.`, `Use one of: ${keys}`, {
        usage: true,
      });
    }
    if (value === undefined) return;
    const values: readonly string[] = SETTINGS[key];
    if (value !== UNSET && !(key === 'fetch' ? isInterval(value) : values.includes(value))) {
      const fix =
        key === 'fetch'
          ? 'Use off, or a time of 1s or more, such as 5m or 1h.'
          : `Use one of: ${values.join(', ')}`;
      throw new RuniError(`${key} cannot be ${quoted(value)}.`, fix, { usage: true });
    }
    const { [key]: _replaced, ...others } = this.chosen;
    this.update({ settings: value === UNSET ? others : { ...others, [key]: value } });
  }

  setPaused(paused: boolean): void {
    this.update({ paused });
  }

  pauseEvenIfUnsaved(): void {
    this.stored = { ...this.stored, paused: true };
    this.setPaused(true);
  }

  setMachineSharing(turns: Turns): void {
    this.update({ sharing: { ...DEFAULT_SHARING, ...turned(this.stored.sharing, turns) } });
  }

  setRepositorySharing(keys: string[], turns: Turns): void {
    const repositorySharing = { ...this.stored.repositorySharing };
    for (const key of keys) repositorySharing[key] = turned(repositorySharing[key], turns);
    this.update({ repositorySharing });
  }

  setMutes(root: string, mutes: Mutes): void {
    const { [root]: _replaced, ...others } = this.stored.mutes;
    const isEmpty = mutes.patterns.length + mutes.sessions.length === 0;
    this.update({ mutes: isEmpty ? others : { ...others, [root]: mutes } });
  }

  clearMutes(root: string): void {
    if (root in this.stored.mutes) this.setMutes(root, NO_MUTES);
  }

  private update(changes: Partial<Stored>): void {
    const stored = { ...this.stored, ...changes };
    this.file.write(stored);
    this.stored = stored;
    this.changed();
  }
}
