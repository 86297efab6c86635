/** The three usual reasons for silence: not tracked, nobody else there, or the file is ignored. */
import type { inspect } from '../../daemon/inspect.js';
import type { Coverage } from '../../shared/names/languages.js';
import type { Status } from '../../shared/status.js';
import { counted, quoted } from '../../shared/text.js';
import { describeBranches } from './branches.js';
import { type Finding, fail, ok, skipped, warn, warnOf } from './check.js';

export type Inspected = Awaited<ReturnType<typeof inspect>>;

const MAX_LISTED = 5;

function describeLanguages({ covered, others }: Coverage): string[] {
  const sentences = [
    covered.length > 0 && `Covered for breaks: ${covered.join(', ')}.`,
    others.length > 0 && `Compared by lines only: ${others.join(', ')}.`,
  ];
  return sentences.filter((sentence) => sentence !== false);
}

export function checkRepository({ repository, languages, branches }: Inspected): Finding[] {
  if (!repository) {
    return [fail('This folder is in no git repository.', 'Run runi doctor in a clone.')];
  }
  const { name, workspace, offer, whyUntracked } = repository;
  if (whyUntracked) return [fail(whyUntracked.message, whyUntracked.fix)];
  const coverage = languages ? describeLanguages(languages).map(ok) : [];
  const scope = workspace ? `for the workspace ${workspace}` : 'on this machine only';
  return [
    offer ? warnOf(offer) : ok(`${name} is tracked ${scope}.`),
    ...coverage,
    ...(branches ? describeBranches(branches) : []),
  ];
}

export function checkSessions({ sessions, overlaps }: Status): Finding[] {
  const others = sessions.filter(({ self }) => !self);
  if (sessions.length < 2 && others.every(({ own }) => own)) {
    const live = sessions.length === 0 ? 'No session is' : 'Only one session is';
    return [
      warn(
        `${live} live here, and an overlap takes two.`,
        'Send a prompt to an agent in another worktree, or ask a teammate to run runi doctor.',
      ),
    ];
  }
  const names = [...new Set(others.map(({ member, agent }) => `${member} (${agent})`))];
  const listed = names.slice(0, MAX_LISTED).join(', ') + (names.length > MAX_LISTED ? ', …' : '');
  const found = [
    ok(
      `${counted(sessions.length, 'live session')}, ${counted(overlaps.length, 'overlap')}: ${listed}.`,
    ),
  ];
  const muted = overlaps.filter((overlap) => overlap.muted).length;
  if (muted > 0) found.push(warn(`You have muted ${counted(muted, 'overlap')}.`, 'runi unmute'));
  return found;
}

function fixFor(rule: string): string {
  if (rule.includes('built-in')) return 'None: Runi never names a file that looks like a secret.';
  if (!rule.includes(' on line ')) return 'To be warned of it, give it an ordinary path.';
  if (/ of (refs\/heads\/|stash@)/.test(rule))
    return 'To be warned of it, remove the rule there, or delete that branch or stash once you no longer need it.';
  return 'To be warned of it, remove the rule or add an exception (!PATTERN) after it in that file.';
}

export function checkIgnore(inspected: Inspected | undefined, path: string | undefined): Finding[] {
  if (!inspected?.repository) return [skipped('needs a repository')];
  const { ignored, unreadable } = inspected;
  if (unreadable) {
    const message = `Runi hides this whole worktree, since it cannot read its rules: ${unreadable}`;
    return [fail(message, 'Make that file readable.')];
  }
  if (ignored.length === 0) {
    return [
      ok(path === undefined ? 'No changed file is ignored.' : `${quoted(path)} is not ignored.`),
    ];
  }
  const report = path === undefined ? warn : fail;

  const found = ignored
    .slice(0, MAX_LISTED)
    .map((file) => report(`${quoted(file.path)} is ignored by ${file.rule}`, fixFor(file.rule)));
  const more = ignored.length - MAX_LISTED;
  if (more > 0)
    found.push(warn(`So ${more === 1 ? 'is' : 'are'} ${more} more.`, 'runi doctor PATH'));
  return found;
}
