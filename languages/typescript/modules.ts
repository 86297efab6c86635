/** Where an import leads: by its path, by `tsconfig.json`, or to a package of the workspace. */
import { parentOf } from '../../shared/paths.js';
import { type Files, joinPath, stemOf } from '../files.js';
import { packageTargets } from './packages.js';
import { optionsAround, tsconfigTargets } from './tsconfig.js';

const SUFFIXES = ['ts', 'tsx', 'mts', 'cts', 'd.ts', 'js', 'jsx', 'mjs', 'cjs'];
const UNREAD_SUFFIXES = ['json', 'node', 'wasm', 'vue', 'svelte', 'coffee', 'mdx'];
/** React Native's bundler tries these with no setting. */
const PLATFORMS = ['.ios', '.android', '.native', '.web', '.windows', '.macos'];
const RELATIVE = /^\.\.?(?:\/|$)/;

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

export async function hasStandIn(files: Files, module: string): Promise<boolean> {
  const { moduleSuffixes = [] } = await optionsAround(files, module);
  const platforms = [...PLATFORMS, ...moduleSuffixes].filter((suffix) => suffix !== '');
  const endings = [
    ...UNREAD_SUFFIXES.map((suffix) => `.${suffix}`),
    ...platforms.flatMap((platform) => SUFFIXES.map((suffix) => `${platform}.${suffix}`)),
  ];
  const stems = [module, joinPath(module, 'index')];
  const paths = stems.flatMap((stem) => endings.map((ending) => stem + ending));
  return (await files.existing(paths)).length > 0;
}

/** `./a.js` never means `a/index.ts`, nor `./a/index` `a.ts`. */
export function stemNamedBy(importer: string, specifier: string): string | undefined {
  if (!RELATIVE.test(specifier) || !/\.[cm]?[jt]sx?$|\/index$/.test(specifier)) return undefined;
  return stemOf(joinPath(parentOf(importer), specifier));
}

export async function candidates(
  files: Files,
  importer: string,
  specifier: string,
): Promise<string[]> {
  if (RELATIVE.test(specifier)) return [moduleOf(joinPath(parentOf(importer), specifier))];
  if (specifier.startsWith('node:')) return [];
  const targets = [
    ...(await tsconfigTargets(files, importer, specifier)),
    ...(await packageTargets(files, importer, specifier)),
  ];
  return targets.map(moduleOf);
}
