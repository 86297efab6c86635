import { parentOf } from '../../shared/paths.js';
import { type Files, foldersAround, joinPath } from '../files.js';
import { asSettings, mapped, readSettings, type Settings, stringsIn } from './settings.js';

interface Options {
  baseUrl?: string;
  moduleSuffixes?: string[];
  /** With the folder of the file that set them. */
  paths?: { patterns: Settings; folder: string };
}

async function optionsOf(files: Files, path: string, seen = new Set<string>()): Promise<Options> {
  if (seen.has(path)) return {};
  seen.add(path);
  const settings = await readSettings(files, path);
  const folder = parentOf(path);
  const options: Options = {};
  // A project that only refers to others beside it, as Vite's does, has its options there.
  const siblings = stringsIn(settings.references).filter((one) =>
    /^(?:\.\/)?[^/]+\.json$/.test(one),
  );
  for (const other of [...siblings, ...stringsIn(settings.extends)]) {
    const file = joinPath(folder, other.endsWith('.json') ? other : `${other}.json`);
    Object.assign(options, await optionsOf(files, file, seen));
  }
  const { baseUrl, paths, moduleSuffixes } = asSettings(settings.compilerOptions);
  if (moduleSuffixes) options.moduleSuffixes = stringsIn(moduleSuffixes);
  if (typeof baseUrl === 'string') options.baseUrl = joinPath(folder, baseUrl);
  if (paths) options.paths = { patterns: asSettings(paths), folder };
  return options;
}

/** Those of the nearest project. */
export function optionsAround(files: Files, path: string): Promise<Options> {
  return files.once(`tsconfig ${parentOf(path)}`, async () => {
    const [nearest] = await files.existing(
      foldersAround(path).flatMap((folder) => [
        joinPath(folder, 'tsconfig.json'),
        joinPath(folder, 'jsconfig.json'),
      ]),
    );
    return nearest === undefined ? {} : optionsOf(files, nearest);
  });
}

export async function tsconfigTargets(
  files: Files,
  importer: string,
  specifier: string,
): Promise<string[]> {
  const { baseUrl, paths } = await optionsAround(files, importer);
  const aliased = paths
    ? mapped(paths.patterns, specifier).map((target) => joinPath(baseUrl ?? paths.folder, target))
    : [];
  return baseUrl === undefined ? aliased : [...aliased, joinPath(baseUrl, specifier)];
}
