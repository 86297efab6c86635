import { RuniError } from '../../shared/errors.js';
import type { FileChange } from '../installer.js';
import { changed, type Registration, readSettings } from './files.js';

/** Goes in a comment at the top of a file that is all Runi's. */
export const OWN_FILE_MARK = 'Written by runi setup, and removed by runi uninstall.';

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
    const before = readSettings(this.path);
    if (before !== null && !this.isPresent()) {
      throw new RuniError(`${this.path} is in the way.`, 'Give it another name, and try again.');
    }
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
