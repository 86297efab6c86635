/** Runi's rules in a policy file of Gemini CLI's. Any other rule there is the user's, and stays. */
import { ALLOWED_TOOLS } from '../common/runi-tools.js';
import type { FileChange } from '../installer.js';
import { changed, lineEndOf, type Registration, readSettings } from '../settings/files.js';
import { OWN_FILE_MARK, readOwnFile } from '../settings/own-file.js';

const HEADER = `# ${OWN_FILE_MARK}\n`;

// A policy names single tools, where `"trust": true` on the server would allow them all. Its
// priority is the lowest, so that any rule of the user's wins.
const ruleFor = (tool: string): string => `
[[rule]]
mcpName = "runi"
toolName = "${tool}"
decision = "allow"
priority = 0
`;

/** A rule to which the user has added a key is theirs. */
const ANY_RULE = `${ruleFor('\\w+').replaceAll('[', '\\[')}(?!(?:\\s|#.*$)*^ *\\w)`;
const WRITTEN_BY_RUNI = new RegExp(`${HEADER}|${ANY_RULE}`.replaceAll('\n', '\r?\n'), 'gm');

export class PolicyRegistration implements Registration {
  constructor(readonly path: string) {}

  isPresent(): boolean {
    return readSettings(this.path)?.includes(OWN_FILE_MARK) ?? false;
  }

  install(): FileChange[] {
    const before = readOwnFile(this.path);
    const text = before ?? HEADER;
    const missing = ALLOWED_TOOLS.filter((tool) => !text.includes(`"${tool}"`));
    const after = text + missing.map(ruleFor).join('').replaceAll('\n', lineEndOf(text));
    return changed({ path: this.path, before, after, summary: "Add Runi's allowed tools" });
  }

  uninstall(): FileChange[] {
    const before = readSettings(this.path);
    if (!before?.includes(OWN_FILE_MARK)) return [];
    const rest = before.replace(WRITTEN_BY_RUNI, '');
    const after = rest.trim() === '' ? null : rest;
    return [{ path: this.path, before, after, summary: "Remove Runi's allowed tools" }];
  }
}
