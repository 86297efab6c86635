/** Imports that `package.json` resolves within the repository. */
import { parentOf } from '../../shared/paths.js';
import { type Files, FOLDER, foldersAround, joinPath } from '../files.js';
import { asSettings, mapped, readSettings, stringsIn } from './settings.js';

const MANIFEST = 'package.json';
const BUILD_FOLDER = /^(?:\.\/)?(?:dist|build|lib|out)(?:\/(?:esm|cjs|types|src))?\//;

async function expand(files: Files, folder: string, segments: string[]): Promise<string[]> {
  const [segment, ...rest] = segments;
  if (segment === undefined) return [folder];
  if (!segment.includes('*')) return expand(files, joinPath(folder, segment), rest);
  // `**` also stands for no folder at all.
  const found = segment === '**' ? await expand(files, folder, rest) : [];
  for (const [name, blob] of await files.list(folder)) {
    if (blob !== FOLDER || !name.startsWith(segment.slice(0, segment.indexOf('*')))) continue;
    const inner = joinPath(folder, name);
    const goesDeeper = segment === '**' && !(await files.has(joinPath(inner, MANIFEST)));
    found.push(...(await expand(files, inner, goesDeeper ? segments : rest)));
  }
  return found;
}

/** The folders, by package name, of the package in `root` and of the workspace that it declares. */
function packagesUnder(files: Files, root: string): Promise<Map<unknown, string>> {
  return files.once(`workspace ${root}`, async () => {
    const { workspaces } = await readSettings(files, joinPath(root, MANIFEST));
    const pnpm = (await files.read(joinPath(root, 'pnpm-workspace.yaml'))) ?? '';
    const listed = Array.from(pnpm.matchAll(/^\s*-\s*["']?([^\s"'#]+)/gm), ([, glob = '']) => glob);
    const packages = new Map<unknown, string>();
    for (const glob of ['.', ...stringsIn(workspaces), ...listed]) {
      for (const folder of await expand(files, root, glob.split('/'))) {
        packages.set((await readSettings(files, joinPath(folder, MANIFEST))).name, folder);
      }
    }
    return packages;
  });
}

async function entryPoints(files: Files, folder: string, subpath: string): Promise<string[]> {
  const { exports, source, types, module, main } = await readSettings(
    files,
    joinPath(folder, MANIFEST),
  );
  const bySubpath = asSettings(exports);
  if (Object.keys(bySubpath).some((key) => key.startsWith('.'))) return mapped(bySubpath, subpath);
  return subpath === '.' ? stringsIn([exports, source, types, module, main, 'index']) : [subpath];
}

/** A manifest names built files, which a repository seldom has, so their likely sources follow. */
function withSources(folder: string, targets: string[]): string[] {
  const sources = targets.map((target) => target.replace(BUILD_FOLDER, 'src/'));
  return [...targets, ...sources].map((target) => joinPath(folder, target));
}

export async function packageTargets(
  files: Files,
  importer: string,
  specifier: string,
): Promise<string[]> {
  const folders = foldersAround(importer);
  if (specifier.startsWith('#')) {
    const [manifest] = await files.existing(folders.map((folder) => joinPath(folder, MANIFEST)));
    if (manifest === undefined) return [];
    const { imports } = await readSettings(files, manifest);
    return withSources(parentOf(manifest), mapped(asSettings(imports), specifier));
  }
  const [, name, subpath = ''] = /^((?:@[^/]+\/)?[^/]+)(.*)$/.exec(specifier) ?? [];
  for (const root of name === undefined ? [] : folders) {
    const folder = (await packagesUnder(files, root)).get(name);
    if (folder !== undefined)
      return withSources(folder, await entryPoints(files, folder, `.${subpath}`));
  }
  return [];
}
