/** What the machine's owner has chosen. Neither a repository nor a teammate can change it. */

import { z } from 'zod';
import { parseDuration } from '../../shared/duration.js';
import { UsageError } from '../../shared/errors.js';
import type { Mutes } from '../../shared/local-api.js';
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
import type { Kept, StateFiles } from '../platform/state-files.js';

function isInterval(value: string): boolean {
  try {
    return value === 'off' || parseDuration(value) >= SECOND;
  } catch {
    return false;
  }
}

const fields = Object.entries(SETTINGS).map(([key, values]) => {
  return [key, (key === 'fetch' ? z.string().refine(isInterval) : z.enum(values)).optional()];
});
const chosenSchema = z.object(Object.fromEntries(fields)) as z.ZodType<Partial<Settings>>;
const texts = z.array(z.string());
const mutesSchema = z.object({ patterns: texts, sessions: texts, branches: texts.optional() });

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
  mutes: z.record(z.string(), mutesSchema).default({}),
});
type Stored = z.infer<typeof preferencesSchema>;

const INTERVALS = 'Use off, or a time of 1s or more, such as 5m or 1h.';
const NO_MUTES: Mutes = { patterns: [], sessions: [] };

/** A switch that is left out stays as it is, and null takes its setting away. */
export type Turns = { [Switch in keyof Sharing]?: boolean | null | undefined };

function turned(old: Partial<Sharing> | undefined, turns: Turns): Partial<Sharing> {
  const set = Object.entries(turns).filter(([, turn]) => turn !== undefined);
  const all = Object.entries({ ...old, ...Object.fromEntries(set) });
  return Object.fromEntries(all.filter(([, turn]) => turn !== null));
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
  private readonly file: Kept<Stored>;

  constructor(files: StateFiles, changed?: () => void) {
    const format = { version: 1, schema: preferencesSchema, precious: true };
    this.file = files.keep('preferences.json', format, preferencesSchema.parse({}), changed);
    const stored = withOnlyChosen(this.file.value);
    // What was lost may have been a pause or a switch, so nothing is shared until the owner says.
    this.file.value = { ...stored, paused: stored.paused || this.file.isLost };
  }

  get settings(): Settings {
    return settingsInForce(this.chosen);
  }

  /** The settings that the owner has set. */
  get chosen(): Partial<Settings> {
    return this.file.value.settings;
  }

  get paused(): boolean {
    return this.file.value.paused;
  }

  /** The machine's switches or, given the keys of a repository, those in force there. */
  sharing(keys: string[] = []): Sharing {
    const { diffs, ...others } = { ...this.file.value.sharing, ...this.overrides(keys) };
    // Absent means off, as it does for a teammate whose Runi lacks the switch.
    return diffs ? { ...others, diffs } : others;
  }

  /** The switches that are set for the repository itself. */
  overrides(keys: string[]): Partial<Sharing> {
    return Object.assign({}, ...keys.map((key) => this.file.value.repositorySharing[key]));
  }

  mutes(root: string): Mutes {
    return this.file.value.mutes[root] ?? NO_MUTES;
  }

  /** Checks the key and, given a value, sets it. */
  configure(key: string, value: string | undefined): void {
    if (!isSettingKey(key)) {
      const keys = Object.keys(SETTINGS).join(', ');
      throw new UsageError(`There is no setting ${quoted(key)}.`, `Use one of: ${keys}`);
    }
    if (value === undefined) return;
    const values: readonly string[] = SETTINGS[key];
    if (value !== UNSET && !(key === 'fetch' ? isInterval(value) : values.includes(value))) {
      const fix = key === 'fetch' ? INTERVALS : `Use one of: ${values.join(', ')}`;
      throw new UsageError(`${key} cannot be ${quoted(value)}.`, fix);
    }
    const { [key]: _replaced, ...others } = this.chosen;
    this.update({ settings: value === UNSET ? others : { ...others, [key]: value } });
  }

  setPaused(paused: boolean): void {
    this.update({ paused });
  }

  pauseEvenIfUnsaved(): void {
    this.file.value = { ...this.file.value, paused: true };
    this.setPaused(true);
  }

  setMachineSharing(turns: Turns): void {
    this.update({ sharing: { ...DEFAULT_SHARING, ...turned(this.file.value.sharing, turns) } });
  }

  setRepositorySharing(keys: string[], turns: Turns): void {
    const repositorySharing = { ...this.file.value.repositorySharing };
    for (const key of keys) repositorySharing[key] = turned(repositorySharing[key], turns);
    this.update({ repositorySharing });
  }

  setMutes(root: string, mutes: Mutes): void {
    const { [root]: _replaced, ...others } = this.file.value.mutes;
    const isEmpty = Object.values(mutes).flat().length === 0;
    this.update({ mutes: isEmpty ? others : { ...others, [root]: mutes } });
  }

  clearMutes(root: string): void {
    if (root in this.file.value.mutes) this.setMutes(root, NO_MUTES);
  }

  private update(changes: Partial<Stored>): void {
    this.file.set({ ...this.file.value, ...changes });
  }
}
