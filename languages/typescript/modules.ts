/** Where an import leads: by its path, by `tsconfig.json`, or to a package of the workspace. */
import { parentOf } from '../../shared/paths.js';
import { type Files, joinPath } from '../files.js';
import { packageTargets } from './packages.js';
import { tsconfigTargets } from './tsconfig.js';

const SUFFIXES = ['ts', 'tsx', 'mts', 'cts', 'd.ts', 'js', 'jsx', 'mjs', 'cjs'];

/** `a.js`, `a.ts` and `a/index.ts` are one module, since one import can mean any of them. */
export function moduleOf(path: string): string {
  return path.replace(/(?:\.d)?\.[cm]?[jt]sx?$/, '').replace(/(?:^|\/)index$/, '');
}

export function filesOf(files: Files, module: string): Promise<string[] | undefined> {
  return files.once(`typescript module ${module}`, async () => {
    const stems = [module, joinPath(module, 'index')];
    const paths = await files.existing(
      stems.flatMap((stem) => SUFFIXES.map((suffix) => `${stem}.${suffix}`)),
    );
    return paths.length > 0 ? paths : undefined;
  });
}

export async function candidates(
  files: Files,
  importer: string,
  specifier: string,
): Promise<string[]> {
  if (/^\.\.?(?:\/|$)/.test(specifier)) return [moduleOf(joinPath(parentOf(importer), specifier))];
  if (specifier.startsWith('node:')) return [];
  const targets = [
    ...(await tsconfigTargets(files, importer, specifier)),
    ...(await packageTargets(files, importer, specifier)),
  ];
  return targets.map(moduleOf);
}
