/** Which commands a trial runs, or why it has none. */

import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { quote } from 'shlex';
import type { Place } from '../../shared/actions-api.js';
import { parseDuration } from '../../shared/duration.js';
import { RuniError } from '../../shared/errors.js';
import type { Home } from '../../shared/node/home.js';
import { POLICY_FILE } from '../../shared/policy.js';
import type { Problem } from '../../shared/status.js';
import { quoted } from '../../shared/text.js';
import { DAY, TIMING } from '../../shared/timing.js';
import { isApproved } from './approval.js';
import { scriptsIn } from './named-files.js';

export interface Commands {
  setup: string | undefined;
  run: string;
  timeout: number;
}

type Suggestion = [setup: string | undefined, run: string];

const BY_MANIFEST: Record<string, Suggestion> = {
  'go.mod': [undefined, 'go vet ./... && go test ./...'],
  'Cargo.toml': [undefined, 'cargo test'],
  'uv.lock': ['uv sync', 'uv run pytest'],
  'pyproject.toml': [undefined, 'python3 -m pytest'],
  'setup.py': [undefined, 'python3 -m pytest'],
  'pom.xml': [undefined, 'mvn -q verify'],
  gradlew: [undefined, './gradlew check'],
  Gemfile: ['bundle install', 'bundle exec rake'],
  Makefile: [undefined, 'make test'],
};

const INSTALLS: Record<string, string> = {
  'pnpm-lock.yaml': 'pnpm install --frozen-lockfile',
  'yarn.lock': 'yarn install --frozen-lockfile',
  'package-lock.json': 'npm ci',
};

function suggestIn(root: string): Suggestion | undefined {
  const firstFound = <Value>(byFile: Record<string, Value>): Value | undefined =>
    Object.entries(byFile).find(([name]) => existsSync(join(root, name)))?.[1];
  const scripts = scriptsIn(root);
  const names = ['typecheck', 'check', 'build', 'test'].filter((name) => scripts[name]);
  if (names.length === 0) return firstFound(BY_MANIFEST);
  const setup = firstFound(INSTALLS) ?? 'npm install';
  const [manager] = setup.split(' ');
  return [setup, names.map((name) => `${manager} run ${name}`).join(' && ')];
}

export function noCommand({ root, target }: Place): RuniError {
  const [setup, run = 'COMMAND'] = suggestIn(root) ?? [];
  const once = `runi try --run ${quote([setup, run].filter(Boolean).join(' && '))}`;
  const policy = JSON.stringify({ try: { setup, run } });
  return new RuniError(
    `The ${POLICY_FILE} of ${quoted(target.name)}, as last fetched, names no command to run.`,
    `For once: ${once}. For good, land a ${POLICY_FILE} with ${policy} and run: runi try --allow`,
  );
}

function notApproved(command: string): Problem {
  const message = `${quoted(command)} in ${POLICY_FILE} is not approved on this machine.`;
  return { message, fix: 'To see its commands and approve them: runi try --allow' };
}

/** For a command that was typed in a subfolder, where it might check something else. */
export function ranElsewhere(root: string, cwd: string, typed: string): Problem[] {
  const folder = relative(root, cwd);
  if (folder === '' || typed.startsWith('cd ')) return [];
  const there = quote(`cd ${quote(folder)} && ${typed}`);
  const message = `The command runs at the repository's root, not in ${quoted(folder)}.`;
  return [{ message, fix: `To run it there: --run ${there}` }];
}

/** `typed` is the user's own, and so needs no approval. It goes without a setup that has none. */
export function commandsFor(
  home: Home,
  place: Place,
  typed?: string,
): Commands & { problems: Problem[] } {
  const { setup, run, timeout } = place.policy.try ?? {};
  const needed = typed === undefined ? [setup, run] : [setup];
  const unapproved = needed.find((one) => one !== undefined && !isApproved(home, place, one));
  const chosen = typed ?? run;
  if (chosen === undefined) throw noCommand(place);
  const problems = unapproved === undefined ? [] : [notApproved(unapproved)];
  if (typed === undefined && problems[0]) throw new RuniError(problems[0].message, problems[0].fix);
  const limit = timeout === undefined ? TIMING.trialTimeout : parseDuration(timeout);
  return {
    setup: unapproved === undefined ? setup : undefined,
    run: chosen,
    timeout: Math.min(limit, DAY),
    problems,
  };
}
