/** The oracles. Each gives the errors of several versions of one project. */
import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import ts from 'typescript';
import { ensure } from '../../../shared/collections.js';
import { RuniError } from '../../../shared/errors.js';
import { applied, type Edits, type Texts } from '../../../test/support/break-cases.js';
import { CACHE, cached, type LanguageName } from './corpus.js';

/** Messages without positions, so that those of the unchanged project can be told apart. */
type Compiler = (base: Texts, versions: Edits[]) => string[][];

const PYTHON_SCRATCH = join(CACHE, 'scratch-python');
const GO_SCRATCH = join(CACHE, 'scratch-go');

/** Each side's edits reach every file that names what they change, so no other needs checking. */
function written(edits: Edits): string[] {
  return Object.keys(applied({}, edits));
}

function writeTree(root: string, files: Texts): void {
  rmSync(root, { recursive: true, force: true });
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
}

const OPTIONS: ts.CompilerOptions = {
  target: ts.ScriptTarget.ES2022,
  module: ts.ModuleKind.Preserve,
  lib: ['lib.es2023.d.ts', 'lib.dom.d.ts'],
  types: [],
  strict: true,
  noImplicitAny: false,
};
const parsed = new Map<string, ts.SourceFile>();

const tsc: Compiler = (base, versions) =>
  versions.map((edits) => {
    const files = applied(base, edits);
    const libraries = dirname(ts.getDefaultLibFilePath(OPTIONS));
    const read = (path: string): string | undefined =>
      path.startsWith(libraries) ? ts.sys.readFile(path) : files[path.slice(1)];
    const host: ts.CompilerHost = {
      ...ts.createCompilerHost(OPTIONS),
      getCurrentDirectory: () => '/',
      directoryExists: () => true,
      fileExists: (path) => read(path) !== undefined,
      readFile: read,
      getSourceFile(path, options) {
        const parse = (): ts.SourceFile => ts.createSourceFile(path, read(path) ?? '', options);
        const name = path.slice(1);
        return name in edits ? parse() : ensure(parsed, path + (base[name] ?? ''), parse);
      },
    };
    const program = ts.createProgram(
      Object.keys(files).map((path) => `/${path}`),
      OPTIONS,
      host,
    );
    return written(edits).flatMap((path) => {
      const file = program.getSourceFile(`/${path}`);
      return [
        ...program.getSyntacticDiagnostics(file),
        ...program.getSemanticDiagnostics(file),
      ].map(
        ({ messageText }) =>
          ts.flattenDiagnosticMessageText(messageText, '\n').split('\n')[0] ?? '',
      );
    });
  });

interface PyrightReport {
  generalDiagnostics: { file: string; severity: string; message: string; rule?: string }[];
}

const pyright: Compiler = (base, versions) => {
  const home = cached('pyright', (run) =>
    run('npm', 'install', '--prefix', '.', 'pyright@1.1.414'),
  );
  const files: Texts = {};
  for (const [index, edits] of versions.entries()) {
    for (const [path, text] of Object.entries(applied(base, edits)))
      files[`${index}/${path}`] = text;
  }
  files['pyrightconfig.json'] = JSON.stringify({
    include: versions.flatMap((edits, index) => written(edits).map((path) => `${index}/${path}`)),
    executionEnvironments: versions.map((_, index) => ({ root: `${index}` })),
    pythonVersion: '3.11',
    reportMissingModuleSource: false,
  });
  writeTree(PYTHON_SCRATCH, files);
  const command = [
    join(home, 'node_modules/pyright/index.js'),
    '--outputjson',
    '-p',
    PYTHON_SCRATCH,
  ];
  // With no Python on the PATH, it cannot take a name from an installed copy of the project.
  const { stdout } = spawnSync(process.execPath, command, {
    env: { PATH: '' },
    maxBuffer: 1 << 28,
  });
  const errors = versions.map((): string[] => []);
  const report: PyrightReport = JSON.parse(stdout.toString());
  for (const { file, severity, message } of report.generalDiagnostics) {
    const version = errors[Number.parseInt(relative(PYTHON_SCRATCH, file), 10)];
    if (severity === 'error') version?.push(message.split('\n')[0] ?? '');
  }
  return errors;
};

const vet: Compiler = (base, versions) =>
  versions.map((edits) => {
    writeTree(GO_SCRATCH, applied(base, edits));
    const env = { ...process.env, GOPROXY: 'off', GOTOOLCHAIN: 'local', GOTELEMETRY: 'off' };
    // One cheap analyser, since the type check is what counts.
    const result = spawnSync('go', ['vet', '-atomic', './...'], {
      cwd: GO_SCRATCH,
      env,
      encoding: 'utf8',
    });
    if (result.error) throw new RuniError('The benchmark needs Go 1.21 or later on the PATH.');
    return result.status === 0 ? [] : [result.stderr.replace(/^#.*\n/gm, '').split('\n')[0] ?? ''];
  });

export const COMPILERS: Record<LanguageName, Compiler> = {
  TypeScript: tsc,
  Python: pyright,
  Go: vet,
};
