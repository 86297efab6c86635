/** The released version, built once from this repository's history. */
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buildSync } from 'esbuild';
import { DIST } from '../../shared/node/install.js';

const COMMIT = 'b683a94';
const ROOT = dirname(DIST);
/** From there the released code finds its libraries among today's. */
const CACHE = join(realpathSync(join(ROOT, 'node_modules')), '.cache');

function hasHistory(): boolean {
  try {
    execFileSync('git', ['cat-file', '-e', COMMIT], { cwd: ROOT, stdio: 'ignore' });
    return true;
  } catch {
    if (process.env.RUNI_REQUIRE_PROGRAMS) throw new Error(`This clone lacks commit ${COMMIT}.`);
    process.stderr.write(`Skipping the tests that need commit ${COMMIT}. Fetch the history.\n`);
    return false;
  }
}

function build(folder: string): void {
  execFileSync('git', ['archive', '--output', join(folder, 'source.tar'), COMMIT], { cwd: ROOT });
  execFileSync('tar', ['-xf', 'source.tar'], { cwd: folder });
  execFileSync(process.execPath, ['--import', 'tsx', 'scripts/build.ts'], { cwd: folder });
  // Its own schemas say what it can read.
  buildSync({
    absWorkingDir: folder,
    entryPoints: ['shared/protocol.ts'],
    outdir: 'dist',
    bundle: true,
    format: 'esm',
    packages: 'external',
  });
}

function buildOnce(): string {
  const finished = join(CACHE, `runi-${COMMIT}`);
  if (existsSync(finished)) return join(finished, 'dist');
  mkdirSync(CACHE, { recursive: true });
  const folder = mkdtempSync(`${finished}-`);
  try {
    build(folder);
    // Another test file may have finished first.
    if (!existsSync(finished)) renameSync(folder, finished);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
  return join(finished, 'dist');
}

/** Its `dist` folder, or undefined in a clone without the history. */
export const RELEASED: string | undefined = hasHistory() ? buildOnce() : undefined;
