/**
 * Every word of a filter must match who did the work, a path or a kind of finding. `@ana` is that
 * member, `*.sql` is a pattern, and `/src/` matches from the repository's root. A directory narrows
 * every path, and exactly.
 */

import type { OverlapKind } from '../../../shared/overlap-kinds.js';
import { covers } from '../../../shared/patterns/covers.js';
import { overlapWithin } from '../../../shared/patterns/overlap.js';
import { hasWildcard } from '../../../shared/patterns/resolve.js';
import type { SessionStatus, Status, UnmergedStatus } from '../../../shared/status.js';
import { type Listed, type ListedSide, sideOfSession } from '../../../shared/status-rows.js';
import { directoryOf } from './directories.js';
import { pathOn } from './findings.js';
import { isNarrowed, type Narrowing } from './route.js';
import { type FindingIndex, indexFindings } from './severity.js';

export interface Listing extends Pick<Status, 'sessions' | 'unmerged' | 'members'> {
  findings: Listed[];
}

type Who = Omit<Partial<ListedSide>, 'own'> & { member: string; own?: boolean };

/** Positions of the pattern search, for all claims together. Past it, claims stay in view. */
const CLAIM_BUDGET = 200_000;

function fold(text: string): string {
  return text.normalize().toLowerCase();
}

class Matcher {
  private readonly words: string[];
  private readonly budget = { left: CLAIM_BUDGET };

  constructor(
    private readonly narrowing: Narrowing,
    private readonly names: Set<string>,
  ) {
    this.words = fold(narrowing.filter).split(/\s+/).filter(Boolean);
  }

  /** The words that none of `people` accounts for, and that a path must therefore match. */
  leftBy(people: Who[]): string[] {
    return this.words.filter((word) => !people.some((who) => this.describes(word, who)));
  }

  keepsAll(left: string[]): boolean {
    return left.length === 0 && !isNarrowed({ ...this.narrowing, filter: '' });
  }

  keepsPath(path: string, left: string[], kind?: OverlapKind): boolean {
    const { directory, shallow } = this.narrowing;
    const isHere = shallow ? directoryOf(path) === directory : path.startsWith(directory);
    return isHere && left.every((word) => isInPath(word, path) || namesKind(word, kind));
  }

  keepsClaim(pattern: string, left: string[]): boolean {
    const { directory, shallow } = this.narrowing;
    const isHere = shallow
      ? this.keepsPath(pattern, []) || covers(pattern, `${directory}any file`)
      : this.reaches(pattern, directory);
    const isAbout = (word: string): boolean =>
      isInPath(word, pattern) || (word.includes('/') && this.reaches(fold(pattern), word));
    return isHere && left.every(isAbout);
  }

  /** Whether the pattern can cover a file in the directory. */
  private reaches(pattern: string, directory: string): boolean {
    const resolved = directory.split('/').filter(Boolean).join('/');
    return resolved === '' || overlapWithin(this.budget, pattern, resolved).overlap;
  }

  private describes(word: string, who: Who): boolean {
    if (word.startsWith('/')) return false;
    const names = who.own ? [fold(who.member), 'you'] : [fold(who.member)];
    if (word.startsWith('@')) {
      // A whole name is that member alone, and the start of one is everyone whom it could become.
      const typed = word.slice(1);
      return names.some((name) =>
        this.names.has(typed) ? name === typed : name.startsWith(typed),
      );
    }
    const labels = [...names, who.machine, who.agent, who.branch, who.worktree, who.session];
    return labels.some((label) => label && fold(label).includes(word));
  }
}

/** By the start of any word of its name, in the singular or the plural. */
function namesKind(word: string, kind: OverlapKind | undefined): boolean {
  return kind !== undefined && `-${kind}s`.includes(`-${word}`);
}

function isInPath(word: string, path: string): boolean {
  if (hasWildcard(word)) {
    const pattern = word.split('/').filter(Boolean).join('/');
    return covers(word.startsWith('/') ? pattern : `**/${pattern}`, fold(path));
  }
  const rooted = `/${fold(path)}`;
  return word.startsWith('/') ? rooted.startsWith(word) : rooted.includes(word);
}

function narrowSession(
  session: SessionStatus,
  matcher: Matcher,
  index: FindingIndex,
): SessionStatus[] {
  const left = matcher.leftBy([sideOfSession(session)]);
  if (matcher.keepsAll(left)) return [session];
  const kinds = index.get(session.id);
  const files = session.files.filter(({ path }) => matcher.keepsPath(path, left, kinds?.get(path)));
  const claims = session.claims.filter(({ pattern }) => matcher.keepsClaim(pattern, left));
  return files.length + claims.length > 0 ? [{ ...session, files, claims }] : [];
}

function narrowUnmerged(work: UnmergedStatus, matcher: Matcher): UnmergedStatus[] {
  const left = matcher.leftBy([work]);
  const files = work.files.filter(({ path }) => matcher.keepsPath(path, left));
  return files.length > 0 ? [{ ...work, files }] : [];
}

export function narrow(all: Listing, narrowing: Narrowing): Listing {
  if (!isNarrowed(narrowing)) return all;
  const matcher = new Matcher(
    narrowing,
    new Set(['you', ...all.members.map(({ name }) => fold(name))]),
  );
  const index = indexFindings(all.findings);
  const sessions = all.sessions.flatMap((session) => narrowSession(session, matcher, index));
  const unmerged = all.unmerged.flatMap((work) => narrowUnmerged(work, matcher));
  const involved = new Set([...sessions, ...unmerged].map(({ member }) => member));
  const members = all.members.filter(({ name, own, machines }) => {
    const member = { member: name, own };
    const people = [member, ...machines.map((machine) => ({ ...member, machine: machine.name }))];
    return involved.has(name) || matcher.keepsAll(matcher.leftBy(people));
  });
  const findings = all.findings.filter((finding) => {
    const left = matcher.leftBy(finding.sides);
    return [0, 1].some((side) => matcher.keepsPath(pathOn(finding, side), left, finding.kind));
  });
  return { sessions, unmerged, members, findings };
}
