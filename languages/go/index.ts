import { parentOf } from '../../shared/paths.js';
import { isContained } from '../errors.js';
import { type Files, FOLDER, foldersAround, joinPath, nameOf } from '../files.js';
import type { Language } from '../language.js';
import { outline } from './outline.js';

const PREDECLARED = new Set(
  `any bool byte comparable complex64 complex128 error float32 float64 int int8 int16 int32 int64
  rune string uint uint8 uint16 uint32 uint64 uintptr true false iota nil append cap clear close
  complex copy delete imag len make max min new panic print println real recover`.split(/\s+/),
);
/** A folder in a `use` or `replace` directive. */
const LOCAL_FOLDER = /(?:^|\s)"?(\.\.?(?:\/[^\s"]*)?)"?\s*(?:\/\/.*)?$/gm;

interface GoModule {
  name: string;
  folder: string;
}

async function filesOf(files: Files, folder: string): Promise<string[] | undefined> {
  const paths = [...(await files.list(folder))]
    .filter(([name, blob]) => blob !== FOLDER && /^[^._].*\.go$/.test(name))
    .map(([name]) => joinPath(folder, name));
  return paths.length > 0 ? paths : undefined;
}

/** The importer's own module and those that it takes from the repository, longest name first. */
async function modulesInReach(files: Files, importer: string): Promise<GoModule[]> {
  const nearest = async (name: string): Promise<string[]> =>
    (await files.existing(foldersAround(importer).map((one) => joinPath(one, name)))).slice(0, 1);
  const own = await nearest('go.mod');
  const folders = own.map(parentOf);
  for (const path of [...own, ...(await nearest('go.work'))]) {
    for (const [, folder = ''] of ((await files.read(path)) ?? '').matchAll(LOCAL_FOLDER)) {
      folders.push(joinPath(parentOf(path), folder));
    }
  }
  const modules: GoModule[] = [];
  for (const folder of folders) {
    const text = (await files.read(joinPath(folder, 'go.mod'))) ?? '';
    const name = /^module\s+"?([^\s"]+)/m.exec(text)?.[1];
    if (name) modules.push({ name, folder });
  }
  return modules.sort((a, b) => b.name.length - a.name.length);
}

async function candidates(files: Files, importer: string, specifier: string): Promise<string[]> {
  const modules = await files.once(`go modules ${parentOf(importer)}`, () =>
    modulesInReach(files, importer),
  );
  return modules
    .filter(({ name }) => `${specifier}/`.startsWith(`${name}/`))
    .map(({ name, folder }) => joinPath(folder, specifier.slice(name.length)));
}

export const go: Language = {
  grammarOf: () => 'go',
  tolerates: (error) =>
    isContained(error, ({ type }, [inner]) => inner?.type === 'block' || type === 'var_spec'),
  outline,
  seesOwnModule: true,
  hasSubmodules: false,
  isBuiltin: (name) => PREDECLARED.has(name),
  isSettings: (path) => ['go.mod', 'go.work'].includes(nameOf(path)),
  routesIn: (text) => [text.match(/^module\s.*/gm), text.match(LOCAL_FOLDER)],
  moduleOf: parentOf,
  filesOf,
  candidates,
};
