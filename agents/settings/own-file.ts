import { RuniError } from '../../shared/errors.js';
import type { FileChange } from '../installer.js';
import { changed, type Registration, readSettings } from './files.js';

/** Goes in a comment at the top of a file that Runi makes. */
export const OWN_FILE_MARK = 'Written by runi setup, and removed by runi uninstall.';

/** Null where there is none yet. */
export function readOwnFile(path: string): string | null {
  const text = readSettings(path);
  if (text === null || text.includes(OWN_FILE_MARK)) return text;
  throw new RuniError(`${path} is in the way.`, 'Give it another name, and try again.');
}

export class OwnFile implements Registration {
  constructor(
    readonly path: string,
    private readonly description: string,
    private readonly text: string,
  ) {}

  isPresent(): boolean {
    return readSettings(this.path)?.includes(OWN_FILE_MARK) ?? false;
  }

  install(): FileChange[] {
    const before = readOwnFile(this.path);
    const summary = `Add ${this.description}`;
    return changed({ path: this.path, before, after: this.text, summary });
  }

  updateHooks(): FileChange[] {
    return this.isPresent() ? this.install() : [];
  }

  uninstall(): FileChange[] {
    if (!this.isPresent()) return [];
    const summary = `Remove ${this.description}`;
    return [{ path: this.path, before: readSettings(this.path), after: null, summary }];
  }
}
