/** A new reference on one side, to what the other side has removed, narrowed or defined too. */
import { ensure, groupBy } from '../collections.js';
import { type Edit, editsOf, touching } from '../lines/hunks.js';
import type { Addition, Call, Names, Removal, Use } from '../names/facts.js';
import { shareNames } from '../names/languages.js';
import { accepts } from '../names/signature.js';
import { type BrokenName, type Grade, mirrored } from '../overlap-kinds.js';
import type { Change } from '../presence.js';
import type { Work, WorkFile } from '../work.js';
import type { Detector, FileInWork } from './detector.js';

const redirections = new WeakMap<Work, Set<string | undefined>>();

function namesOf(file: WorkFile): Names {
  return file.change?.names ?? {};
}

function byKey<Fact extends { key: string }>(facts: Fact[] = []): Map<string, Fact> {
  return new Map(facts.map((fact) => [fact.key, fact]));
}

function brokenUses(uses: Use[], removals: Removal[]): BrokenName[] {
  const removed = byKey(removals);
  return uses.flatMap(({ key, via = [], line, verb }) => {
    // What moved may still be behind the same `export *`. If not, it is removed from that module too.
    const behindStar = via.map((one) => removed.get(one)).find((one) => one && !one.moved);
    const removal = removed.get(key) ?? behindStar;
    if (!removal) return [];
    const reason = (removal.typeOnly && 'type-only') ?? (removal.moved ? 'moved' : 'removed');
    return [{ reason, keys: [key, removal.key], line, verb, removal }];
  });
}

function brokenCalls(calls: Call[], definer: Names): BrokenName[] {
  const narrowed = byKey(definer.narrowed);
  return calls.flatMap(({ key, line, arguments: given }) => {
    const signatures = narrowed.get(key);
    const breaks =
      signatures && accepts(signatures.before, given) && !accepts(signatures.after, given);
    return breaks ? [{ reason: 'signature', keys: [key], line, verb: 'calls' }] : [];
  });
}

function editsAt({ change }: WorkFile, { line }: Addition): Edit[] {
  return editsOf(change?.hunks ?? []).filter(({ lines }) => lines[0] <= line && line <= lines[1]);
}

/** With nothing between two additions, git keeps one copy or stops on a conflict. */
function keepsBoth(a: WorkFile, mine: Addition, b: WorkFile, theirs: Addition): boolean {
  if (a.path !== b.path) return true;
  const [here, there] = [editsAt(a, mine), editsAt(b, theirs)];
  if (a.change?.baseBlob === b.change?.baseBlob && here.length > 0 && there.length > 0)
    return touching(here, there).length === 0;
  return theirs.between.every((name, index) => name !== mine.between[index]);
}

function duplicates(user: WorkFile, definer: WorkFile): BrokenName[] {
  const added = byKey(namesOf(definer).added);
  const clashes = (namesOf(user).added ?? []).flatMap((mine): BrokenName[] => {
    const { key, line } = mine;
    const other = added.get(key);
    if (!other || !keepsBoth(user, mine, definer, other)) return [];
    return [{ reason: 'duplicate', keys: [key], line, verb: 'defines', definedAt: other.line }];
  });
  // A class, say, clashes both as a value and as a type.
  return clashes.filter(({ line }, index) => line !== clashes[index - 1]?.line);
}

/** git stops on a file that one side deleted, or follows it to where other names apply. */
function deletionBy({ work }: FileInWork, { file }: FileInWork): Change | undefined {
  const { change } = work.files.get(file.path) ?? {};
  return change?.kind === 'deleted' ? change : undefined;
}

/** The definer has the file too, as when both build on one branch, and no use fails in its version. */
function isMendedBy({ work }: FileInWork, { file }: FileInWork): boolean {
  const { kind, names: { uses = [], calls = [] } = {} } = work.files.get(file.path)?.change ?? {};
  const areBothNew = kind === 'added' && file.change?.kind === 'added';
  return areBothNew && ![...uses, ...calls].some(({ isDangling }) => isDangling);
}

function brokenNames(user: FileInWork, definer: FileInWork): BrokenName[] {
  const deletion = deletionBy(definer, user);
  if ((deletion && !deletion.renamedTo) || isMendedBy(definer, user)) return [];
  if (!shareNames(user.file.path, definer.file.path)) return [];
  const redirected = ensure(redirections, definer.work, () => {
    return new Set(
      [...definer.work.files.values()].flatMap((one) => namesOf(one).redirected ?? []),
    );
  });
  const leadsThere = ({ through }: Use | Call): boolean => !redirected.has(through);
  const isUnwrapped = ({ via = [] }: Call): boolean => !via.some((key) => redirected.has(key));
  const { uses = [], calls = [] } = namesOf(user.file);
  const theirs = namesOf(definer.file);
  const isOneFile = (user.file.change?.renamedFrom ?? user.file.path) === definer.file.path;
  // What a renamed file needs from elsewhere may have moved along with it.
  const removals = (theirs.removed ?? []).filter(
    ({ madeLocal, moved }) => !(isOneFile && madeLocal) && !(deletion && moved),
  );
  const needs = uses.filter(
    (use) => leadsThere(use) && !(deletion && use.verb === 'imports module'),
  );
  const isDeleted = deletion ?? deletionBy(user, definer);
  return [
    ...brokenUses(needs, removals),
    ...brokenCalls(calls.filter(leadsThere).filter(isUnwrapped), theirs),
    ...(isDeleted ? [] : duplicates(user.file, definer.file)),
  ];
}

function gradeOf(broken: BrokenName[]): Grade | undefined {
  const [first] = broken;
  if (!first) return undefined;
  const { reason, line, definedAt } = first;
  const lines: Grade['lines'] = [[[line, line]], definedAt ? [[definedAt, definedAt]] : []];
  return { kind: 'breaks', reason, actor: 1, lines, broken };
}

function judge(a: FileInWork, b: FileInWork): Grade | undefined {
  const forwards = gradeOf(brokenNames(a, b));
  const backwards = gradeOf(brokenNames(b, a));
  if (!forwards || !backwards) return forwards ?? (backwards && mirrored(backwards));
  // Two files have one finding. Where each breaks the other, both machines must pick the same.
  const orderOf = ({ broken }: Grade, { file }: FileInWork): string =>
    [broken?.[0]?.verb === 'defines', file.path, broken?.[0]?.keys, broken?.[0]?.line].join();
  return orderOf(forwards, a) <= orderOf(backwards, b) ? forwards : mirrored(backwards);
}

export const names: Detector = {
  name: 'names',
  keysOf(file) {
    const { removed = [], narrowed = [], added = [] } = namesOf(file);
    return [...removed, ...narrowed, ...added].map(({ key }) => key);
  },
  seeks(file) {
    const { uses = [], calls = [], added = [] } = namesOf(file);
    const behindStars = uses.flatMap(({ via = [] }) => via);
    return [...[...uses, ...calls, ...added].map(({ key }) => key), ...behindStars];
  },
  judge,
  judgeWithBase(file) {
    const byPath = groupBy(namesOf(file).landed ?? [], (fact) => fact.usedIn ?? fact.definedIn);
    return [...byPath].flatMap(([path, facts]) => {
      // Two files have one finding, so the first decides whose definition it is about.
      const isDefiner = facts[0]?.usedIn !== undefined;
      const grade = gradeOf(
        facts
          .filter(({ usedIn }) => (usedIn !== undefined) === isDefiner)
          .map(({ key, reason, line, verb }) => ({ reason, keys: [key], line, verb })),
      );
      return grade ? [{ path, grade: isDefiner ? mirrored(grade) : grade }] : [];
    });
  },
};
