/** The one command that goes with a finding's advice. Runi never runs it. */
import { quote } from 'shlex';
import type { Situation } from '../../../shared/advice.js';
import type { FindingStatus, ForecastSide } from '../../../shared/status.js';

const REGENERATE: Record<string, string> = {
  'package-lock.json': 'npm install --package-lock-only',
  'npm-shrinkwrap.json': 'npm install --package-lock-only',
  'pnpm-lock.yaml': 'pnpm install --lockfile-only',
  'yarn.lock': 'yarn install',
  'bun.lock': 'bun install',
  'Cargo.lock': 'cargo update --workspace',
  'go.sum': 'go mod tidy',
  'poetry.lock': 'poetry lock',
  'uv.lock': 'uv lock',
  'Gemfile.lock': 'bundle lock',
  'composer.lock': 'composer update --lock',
};

export interface Other extends Pick<ForecastSide, 'source' | 'session' | 'member'> {
  /** The name by which git knows their commit here, if they have pushed it. */
  ref: string | undefined;
  upstream: boolean;
  readerFirst: boolean;
}

const SETTLED_AT_THE_MERGE: (Situation | undefined)[] = [
  'both-add',
  'own-reformat',
  'their-reformat',
];

function fromDirectory(directory: string, path: string): string {
  const up = '../'.repeat(directory.split('/').filter(Boolean).length);
  // Such a name would be read as a flag, or by git as a pathspec's magic.
  return up === '' && /^[-:]/.test(path) ? `./${path}` : up + path;
}

/** `directory` is where it is to be run, relative to the worktree's root. */
export function commandFor(
  finding: FindingStatus,
  other: Other,
  directory: string,
): string | undefined {
  const { kind, path, generated, situation, reason, actor } = finding;
  const { source, ref, upstream, readerFirst } = other;
  const file = quote(fromDirectory(directory, path));
  const accept = `runi accept ${file}`;
  if (kind === 'apart' || kind === 'identical' || (reason === 'restack' && actor === 1))
    return undefined;
  if (generated) return REGENERATE[path.slice(path.lastIndexOf('/') + 1)] ?? accept;
  if (kind === 'same-checkout') return `git diff -- ${file}`;
  if (ref && kind === 'undoes') return `git restore --source=${quote(ref)} -- ${file}`;
  if (ref && reason === 'already-landed')
    return `git switch --no-track --create next ${quote(ref)}`;
  if (ref && reason === 'restack') return `git rebase --autostash --fork-point ${quote(ref)}`;
  if (upstream) return 'git pull --rebase --autostash';
  if (reason === 'rebase-first' && actor === 1) return accept;
  if (reason === 'different-bases' || (reason === 'rebase-first' && !ref)) return 'git fetch';
  if (ref && (source === 'integration' || situation === 'pushed')) {
    return `git rebase --autostash ${quote(ref)}`;
  }
  if (kind === 'breaks' && source !== 'pushed') {
    // A message leaves the machine, so it names files and not the symbol.
    const warning = `My change to ${path} and yours to ${finding.otherPath} would not build together.`;
    return `runi send ${quote(other.session ?? other.member)} ${quote(warning)}`;
  }
  if (readerFirst || source === 'pushed' || SETTLED_AT_THE_MERGE.includes(situation)) return accept;
  const question = `We both change ${path}. Which of us goes first?`;
  return `runi send ${quote(other.session ?? other.member)} ${quote(question)}`;
}
