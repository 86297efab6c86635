import globals from 'globals';
import { extensionOf } from '../../shared/names/languages.js';
import { nameOf } from '../files.js';
import type { Language } from '../language.js';
import { candidates, filesOf, moduleOf } from './modules.js';
import { outline } from './outline.js';

/** A project may run anywhere, so what any common host defines may be there. */
const BUILTINS = new Set([
  ...[globals.builtin, globals.browser, globals.node, globals.jest, globals.vitest].flatMap(
    (names) => Object.keys(names),
  ),
  // Namespaces and types that declaration files make global.
  ...['React', 'JSX', 'NodeJS', 'Awaited', 'Omit', 'Partial', 'Pick', 'Record', 'Required'],
]);

export const typescript: Language = {
  // The two differ only in whether `<T>` starts a cast or an element, and JavaScript has no casts.
  grammarOf: (path) => (/^[cm]?ts$/.test(extensionOf(path)) ? 'typescript' : 'tsx'),
  // As in `export type * from`.
  tolerates: (error) => error.text === 'type',
  outline,
  seesOwnModule: false,
  hasSubmodules: false,
  isBuiltin: (name) => BUILTINS.has(name),
  isSettings: (path) => /^(?:package|[jt]sconfig.*)\.json$/.test(nameOf(path)),
  moduleOf,
  filesOf,
  candidates,
};
