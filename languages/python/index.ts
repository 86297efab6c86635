import { parentOf } from '../../shared/paths.js';
import { type Files, foldersAround, joinPath, nameOf } from '../files.js';
import type { Language } from '../language.js';
import { outline } from './outline.js';
import { STANDARD_MODULES } from './standard-library.js';

const BUILTINS = new Set(
  `abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod compile
  complex copyright credits delattr dict dir divmod enumerate eval exec exit filter float format
  frozenset getattr globals hasattr hash help hex id input int isinstance issubclass iter len license
  list locals map max memoryview min next object oct open ord pow print property quit range repr
  reversed round set setattr slice sorted staticmethod str sum super tuple type vars zip
  BaseException BaseExceptionGroup Ellipsis Exception ExceptionGroup GeneratorExit KeyboardInterrupt
  NotImplemented StopAsyncIteration StopIteration SystemExit Warning
  __builtins__ __doc__ __file__ __loader__ __name__ __package__ __path__ __spec__`.split(/\s+/),
);
const BUILTIN_ERRORS = new Set(
  `Arithmetic Assertion Attribute BlockingIO BrokenPipe Buffer ChildProcess Connection
  ConnectionAborted ConnectionRefused ConnectionReset EOF Environment FileExists FileNotFound
  FloatingPoint IO Import Indentation Index Interrupted IsADirectory Key Lookup Memory ModuleNotFound
  Name NotADirectory NotImplemented OS Overflow Permission ProcessLookup Recursion Reference Runtime
  Syntax System Tab Timeout Type UnboundLocal Unicode UnicodeDecode UnicodeEncode UnicodeTranslate
  Value ZeroDivision`
    .split(/\s+/)
    .map((kind) => `${kind}Error`),
);

function filesOf(files: Files, module: string): Promise<string[] | undefined> {
  return files.once(`python module ${module}`, async () => {
    const stems = [module, joinPath(module, '__init__')];
    const paths = await files.existing(stems.flatMap((stem) => [`${stem}.py`, `${stem}.pyi`]));
    // A folder is a package even with no file of its own.
    return paths.length > 0 || (await files.list(module)).size > 0 ? paths : undefined;
  });
}

/** Where absolute imports start: each folder around the file that is no package, and its `src`. */
function rootsOf(files: Files, importer: string): Promise<string[]> {
  return files.once(`python roots ${parentOf(importer)}`, async () => {
    const roots: string[] = [];
    for (const folder of foldersAround(importer)) {
      const isPackage = await files.has(joinPath(folder, '__init__.py'));
      if (!isPackage || folder === '') roots.push(folder, joinPath(folder, 'src'));
    }
    return roots;
  });
}

async function candidates(files: Files, importer: string, specifier: string): Promise<string[]> {
  const dots = specifier.search(/[^.]|$/);
  const path = specifier.slice(dots).replaceAll('.', '/');
  if (dots > 0) return [joinPath(importer, '../'.repeat(dots), path)];
  // Whether a file of that name comes first depends on how the program is started.
  if (STANDARD_MODULES.has(path.split('/')[0] ?? '')) return [];
  const own = python.moduleOf(importer);
  const found = (await rootsOf(files, importer)).map((root) => joinPath(root, path));
  // A file that imports its own name means a library of that name.
  return found.filter((module) => module !== own || importer.endsWith('__init__.py'));
}

/** A module that has moved into `src`, or out of it, is imported by the same name. */
async function hasStandIn(files: Files, module: string): Promise<boolean> {
  if (await filesOf(files, module)) return false;
  for (const folder of foldersAround(module)) {
    const root = nameOf(folder) === 'src' ? parentOf(folder) : joinPath(folder, 'src');
    if (await filesOf(files, joinPath(root, module.slice(folder.length)))) return true;
  }
  return false;
}

export const python: Language = {
  grammarOf: () => 'python',
  outline,
  seesOwnModule: true,
  hasSubmodules: true,
  isBuiltin: (name) => BUILTINS.has(name) || BUILTIN_ERRORS.has(name),
  isSettings: (path) => ['pyproject.toml', 'setup.cfg', 'setup.py'].includes(nameOf(path)),
  routesIn: (text) => text.match(/^.*(?:package|where|pythonpath|sources|src).*$/gm),
  moduleOf: (path) => path.replace(/\.pyi?$/, '').replace(/(?:^|\/)__init__$/, ''),
  filesOf,
  hasStandIn,
  candidates,
};
