import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { run, scratchEnvironment } from './support/run.js';
import { useWorld } from './support/use-world.js';

const WORKFLOW = readFileSync(join(import.meta.dirname, '../.github/workflows/test.yml'), 'utf8');

// Standard error is a socket here, which cannot be opened by its name, as on Windows.
test.each([
  ['CONFLICT', 0],
  ['nothing', 1],
])("the workflow's step shows a demo that prints %s, and exits with %i", async (printed, code) => {
  const [, step] = /The demo shows its warning\n +run: \|\n((?: {10}.*\n)+)/.exec(WORKFLOW);
  const { root } = useWorld();
  const script = `node() { echo ${printed}; }\n${step}`;
  const env = { ...scratchEnvironment(root), RUNNER_TEMP: root };
  const outcome = await run('bash', ['--norc', '-eo', 'pipefail', '-c', script], {
    cwd: root,
    env,
  });
  expect(outcome).toMatchObject({ code, stdout: `${printed}\n`, stderr: '' });
});
