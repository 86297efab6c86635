/** Makes docs/app.png from the team of `runi demo --app`. Run `npm run build` first. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { launchBrowser } from '../test/support/browser.js';
import { CLI, scratchEnvironment } from '../test/support/run.js';

const PICTURE = join(import.meta.dirname, '..', 'docs', 'app.png');

async function readLink(output: Readable): Promise<string> {
  for await (const line of createInterface({ input: output })) {
    if (line.startsWith('http://')) return line;
  }
  throw new Error('The demo ended without printing a link.');
}

const home = mkdtempSync(join(tmpdir(), 'runi-'));
const browser = await launchBrowser('chromium', home);
const demo = spawn(process.execPath, [CLI, 'demo', '--app', '--no-open'], {
  env: scratchEnvironment(home),
  stdio: ['ignore', 'pipe', 'inherit'],
});
const ended = once(demo, 'exit');
try {
  const page = await browser.newPage();
  await page.setViewport({ width: 1360, height: 1100 });
  await page.goto(await readLink(demo.stdout));
  // The findings with main and those of the parser are the last to arrive.
  for (const text of ['since the branch began', 'the definition'])
    await page.waitForSelector(`::-p-text(${text})`);
  writeFileSync(PICTURE, await page.screenshot());
} finally {
  await browser.close();
  demo.kill('SIGINT');
  await ended;
  rmSync(home, { recursive: true, force: true });
}
