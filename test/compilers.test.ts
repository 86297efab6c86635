import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import ts from 'typescript';
import { afterAll, expect, test } from 'vitest';
import { applied, casesIn, rebased, type Texts } from './support/break-cases.js';
import { findProgram, findTool } from './support/programs.js';

const scratch = mkdtempSync(join(tmpdir(), 'runi-compilers-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

const go = findTool('go', 'bin/go');
const python = findProgram('python3', ['/usr/bin', '/usr/local/bin', '/opt/homebrew/bin']);

function passes(cwd: string, program = '', ...args: string[]): boolean {
  const env = { HOME: scratch, GOPROXY: 'off', GOTOOLCHAIN: 'local', GOTELEMETRY: 'off' };
  return spawnSync(program, args, { cwd, env }).status === 0;
}

/** As `npm install` links a workspace. */
function linkPackages(root: string, files: Texts): void {
  for (const path of Object.keys(files).filter((one) => one.endsWith('/package.json'))) {
    const link = join(root, 'node_modules', JSON.parse(files[path] ?? '').name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(root, dirname(path)), link);
  }
}

function tsc(root: string, files: Texts): boolean {
  linkPackages(root, files);
  const { compilerOptions } = JSON.parse(files['tsconfig.json'] ?? '{}');
  const defaults = { module: 'preserve', jsx: 'preserve', lib: ['es5'], types: [], strict: false };
  const settings = {
    compilerOptions: {
      ...defaults,
      skipLibCheck: true,
      ignoreDeprecations: `${ts.versionMajorMinor.split('.')[0]}.0`,
      ...compilerOptions,
    },
  };
  const { fileNames, options } = ts.parseJsonConfigFileContent(settings, ts.sys, root);
  return ts.getPreEmitDiagnostics(ts.createProgram(fileNames, options)).length === 0;
}

const ending = (files: Texts, suffix: string) =>
  Object.keys(files).filter((path) => path.endsWith(suffix));

const COMPILERS: Record<string, ((root: string, files: Texts) => boolean) | '' | undefined> = {
  typescript: tsc,
  javascript: (root, files) =>
    ending(files, '.js').every((path) => passes(root, process.execPath, path)),
  python:
    python &&
    ((root, files) =>
      ending(files, '.py')
        .map((path) => path.slice(0, -3).replaceAll('/', '.'))
        .every((module) => passes(root, python, '-c', `import ${module}`))),
  go: go && ((root) => passes(root, go, 'vet', '-atomic', './...')),
};

test.for(casesIn('breaks-hard.jsonl'))(
  'its compiler agrees with $id',
  { timeout: 120_000 },
  (one, { skip }) => {
    const compiler = COMPILERS[one.lang] || skip();
    const builds = (files: Texts): boolean => {
      const root = mkdtempSync(join(scratch, 'case-'));
      for (const [path, text] of Object.entries(files)) {
        mkdirSync(dirname(join(root, path)), { recursive: true });
        writeFileSync(join(root, path), text);
      }
      return compiler(root, files);
    };
    const { base, a, b } = one;
    const trees = [applied(base, a), applied(base, b), applied(applied(base, a), rebased(one))];
    expect(trees.map(builds)).toEqual([true, true, !one.breaks]);
  },
);
