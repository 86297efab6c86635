/** The made-up repository that the demo's team works on. */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { LineSpan } from '../../shared/overlap-kinds.js';
import type { Stage } from './stage.js';

const SOURCES = [
  'src/server.ts',
  'src/config.ts',
  'src/routes.ts',
  'src/auth/session.ts',
  'src/auth/passwords.ts',
  'src/billing/invoices.ts',
  'src/billing/plans.ts',
  'src/billing/tax.ts',
  'src/billing/webhooks.ts',
  'src/db/client.ts',
  'src/db/schema.ts',
  'src/http/errors.ts',
  'src/http/middleware.ts',
  'src/search/index.ts',
  'src/search/ranking.ts',
  'test/auth/login.test.ts',
  'test/billing/invoices.test.ts',
  'test/search/ranking.test.ts',
  'web/components/Header.tsx',
  'web/components/PlanPicker.tsx',
  'web/pages/Account.tsx',
  'web/pages/Checkout.tsx',
];

const LINES_PER_SOURCE = 160;

export const PROJECT_NAME = 'acme/api';

/** Only names the repository. Runi never contacts a remote, and neither does the demo. */
const REMOTE = `https://git.example.com/${PROJECT_NAME}.git`;

function filler(path: string): string {
  const line = (_: unknown, index: number): string => `// ${path}, line ${index + 1}\n`;
  return Array.from({ length: LINES_PER_SOURCE }, line).join('');
}

export const LOGIN = 'src/auth/login.ts';

const LOGIN_SOURCE = `import { findUser } from '../db/client.js';
import { checkPassword } from './passwords.js';
import { startSession } from './session.js';

export async function login(request, response) {
  const { name, password, next } = request.body;
  const user = await findUser(name);
  if (!(await checkPassword(user, password))) {
    return response.redirect('/login');
  }
  await startSession(user, response);
  return response.redirect(next);
}
`;

/** The line of `LOGIN` that ana and bo both change, and what each makes of it. */
export const CONTESTED_LINE = 9;
export const ANAS_LINES = `    const again = '/login?next=' + encodeURIComponent(next);
    return response.redirect(again);`;
export const BOS_LINES = `    await limiter.consume(request.ip);
    return response.redirect('/login?failed');`;

export const BOTH_LINES = `    await limiter.consume(request.ip);\n${ANAS_LINES}`;

const FILES: Record<string, string> = {
  ...Object.fromEntries(SOURCES.map((path) => [path, filler(path)])),
  [LOGIN]: LOGIN_SOURCE,
  'src/auth/tokens.ts': "export function parseToken(text) {\n  return text.split('.');\n}\n",
  'README.md': '# api\n',
  'docs/billing.md': '# Billing\n',
  'db/migrations/0001_users.sql': 'create table users (id integer);\n',
  'db/migrations/0002_plans.sql': 'create table plans (id integer);\n',
  'db/migrations/0003_invoices.sql': 'create table invoices (id integer);\n',
};

/** Replaces the lines of a file with `code`, or makes the file if there is none. */
export function replaceLines(path: string, [first, last]: LineSpan, code: string): void {
  const lines = existsSync(path) ? readFileSync(path, 'utf8').split('\n') : [];
  lines.splice(first - 1, last - first + 1, code);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, lines.join('\n'));
}

async function commitAll(
  stage: Stage,
  cwd: string,
  author: string,
  message: string,
): Promise<void> {
  const identity = ['-c', `user.name=${author}`, '-c', `user.email=${author}@example.com`];
  await stage.run('git', ['add', '.'], { cwd });
  await stage.run('git', [...identity, 'commit', `--message=${message}`], { cwd });
}

export async function createProject(stage: Stage): Promise<void> {
  const cwd = join(stage.root, 'origin');
  for (const [path, content] of Object.entries(FILES))
    replaceLines(join(cwd, path), [1, 1], content);
  await stage.run('git', ['init', '--initial-branch=main'], { cwd });
  await commitAll(stage, cwd, 'demo', 'Start the project');
}

export interface Push {
  branch: string;
  message: string;
  file: string;
  lines: LineSpan;
  code: string;
}

/** Commits by someone who does not use Runi, each on top of `main`, which `clone` then fetches. */
export async function pushAndFetch(stage: Stage, clone: string, pushes: Push[]): Promise<void> {
  const cwd = join(stage.root, 'origin');
  for (const { branch, message, file, lines, code } of pushes) {
    await stage.run('git', ['switch', '--force-create', branch, 'main'], { cwd });
    replaceLines(join(cwd, file), lines, code);
    await commitAll(stage, cwd, 'flo', message);
  }
  await stage.run('git', ['fetch', cwd, '+refs/heads/*:refs/remotes/origin/*'], { cwd: clone });
}

/** Clones the project into a home, on a new branch, and returns the clone's path. */
export async function cloneProject(stage: Stage, home: string, branch: string): Promise<string> {
  const cwd = join(home, 'api');
  await stage.run('git', ['clone', join(stage.root, 'origin'), cwd]);
  await stage.run('git', ['remote', 'set-url', 'origin', REMOTE], { cwd });
  await stage.run('git', ['switch', '--create', branch], { cwd });
  return cwd;
}
