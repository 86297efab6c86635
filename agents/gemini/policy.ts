/** Runi's rules in a policy file of Gemini CLI's. Any other rule there is the user's, and stays. */
import { ALLOWED_TOOLS } from '../common/runi-tools.js';
import type { FileChange } from '../installer.js';
import { changed, lineEndOf, type Registration, readSettings } from '../settings/files.js';
import { OWN_FILE_MARK, readOwnFile } from '../settings/own-file.js';

const HEADER = `# ${OWN_FILE_MARK}\n`;

// A policy names single tools, where `"trust": true` on the server would allow them all. Its
// priority is the lowest, so that any rule of the user's wins.
const ruleFor = (tool: string, priority = 0): string => `
[[rule]]
mcpName = "runi"
toolName = "${tool}"
decision = "allow"
priority = ${priority}
`;

/** What 0.2 wrote, which outranked the user's own rules. */
const OLD_PRIORITY = 100;

/** A rule to which the user has added a key is theirs. */
function withoutRules(text: string, priority: number): string {
  const rule = ruleFor('\\w+', priority).replaceAll('[', '\\[').replaceAll('\n', '\r?\n');
  return text.replace(new RegExp(`${rule}(?!(?:\\s|#.*$)*^ *\\w)`, 'gm'), '');
}

export class PolicyRegistration implements Registration {
  constructor(readonly path: string) {}

  isPresent(): boolean {
    return readSettings(this.path)?.includes(OWN_FILE_MARK) ?? false;
  }

  install(): FileChange[] {
    const before = readOwnFile(this.path);
    const text = withoutRules(before ?? HEADER, OLD_PRIORITY);
    const missing = ALLOWED_TOOLS.filter((tool) => !text.includes(`"${tool}"`));
    const added = missing.map((tool) => ruleFor(tool)).join('');
    const after = text + added.replaceAll('\n', lineEndOf(text));
    return changed({ path: this.path, before, after, summary: "Add Runi's allowed tools" });
  }

  uninstall(): FileChange[] {
    const before = readSettings(this.path);
    if (!before?.includes(OWN_FILE_MARK)) return [];
    const rules = [OLD_PRIORITY, 0].reduce(withoutRules, before);
    const rest = rules.replace(new RegExp(HEADER.replace('\n', '\r?\n')), '');
    const after = rest.trim() === '' ? null : rest;
    return [{ path: this.path, before, after, summary: "Remove Runi's allowed tools" }];
  }
}
