import globals from 'globals';
import { parse } from 'jsonc-parser';
import { extensionOf } from '../../shared/names/languages.js';
import { isContained } from '../errors.js';
import { nameOf } from '../files.js';
import type { Language } from '../language.js';
import type { Syntax } from '../syntax.js';
import { candidates, filesOf, hasStandIn, moduleOf, stemNamedBy } from './modules.js';
import { outline } from './outline.js';
import { asSettings } from './settings.js';

/** A project may run anywhere, so what any common host defines may be there. */
const BUILTINS = new Set([
  ...[globals.builtin, globals.browser, globals.node, globals.jest, globals.vitest].flatMap(
    (names) => Object.keys(names),
  ),
  // Namespaces and types that declaration files make global.
  ...['React', 'JSX', 'NodeJS', 'Awaited', 'Omit', 'Partial', 'Pick', 'Record', 'Required'],
]);

/** These list names, or say how a function is called. */
const LISTS = new Set(['formal_parameters', 'object', 'object_pattern', 'class_body']);
const STATEMENTS = new Set(['lexical_declaration', 'variable_declaration', 'expression_statement']);

function definesNothing({ type }: Syntax, below: Syntax[]): boolean {
  if (below[0]?.type === 'statement_block') return true;
  const isPlain =
    STATEMENTS.has(type) || (type === 'export_statement' && below[0]?.field === 'value');
  return isPlain && !below.some((node) => LISTS.has(node.type));
}

/** As in `import("./a").B[]` and `<out T>`. With no separator in it, it has swallowed no member or parameter. */
function isInOneType({ parent, text }: Syntax): boolean {
  const isInType = parent?.type === 'type_annotation' || parent?.type === 'type_parameters';
  return isInType && /^(import\([^()]*\))?[\w.]+$/.test(text);
}

/** The fields of `package.json` and `tsconfig.json`, with the latter's `compilerOptions`. */
const ROUTES = [
  ...['name', 'workspaces', 'exports', 'imports', 'source', 'types', 'module', 'main'],
  ...['extends', 'references', 'baseUrl', 'paths', 'rootDirs', 'moduleSuffixes'],
];

function routesIn(text: string): unknown {
  const settings = asSettings(parse(text));
  const options = asSettings(settings.compilerOptions);
  return ROUTES.map((field) => settings[field] ?? options[field]);
}

export const typescript: Language = {
  // The two differ only in whether `<T>` starts a cast or an element, and JavaScript has no casts.
  grammarOf: (path) => (/^[cm]?ts$/.test(extensionOf(path)) ? 'typescript' : 'tsx'),
  // The first is as in `export type * from`.
  tolerates: (error) =>
    error.text === 'type' || isInOneType(error) || isContained(error, definesNothing),
  outline,
  seesOwnModule: false,
  hasSubmodules: false,
  isBuiltin: (name) => BUILTINS.has(name),
  isSettings: (path) => /^(?:package|[jt]sconfig.*)\.json$/.test(nameOf(path)),
  routesIn,
  moduleOf,
  filesOf,
  hasStandIn,
  stemNamedBy,
  candidates,
};
