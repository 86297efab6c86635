/** Holds one machine's status against git's verdict on each piece of work and main, and on each pair. */

import type { Status } from '../../shared/status.js';
import { seesEverything } from '../../shared/status-words.js';
import type { Oracle } from './oracle.js';
import { idOf } from './stage.js';

export class Tally {
  /** git stops, and the status has neither a finding nor a gap. */
  readonly falseClears: string[] = [];
  /** The status has a conflict that git merges. */
  readonly falseAlarms: string[] = [];
  /** A daemon that has just started finds something else. */
  readonly differences: string[] = [];
  readonly counts: Record<string, number> = {};
  /** Of one answer: the pairs between which git stops. */
  readonly stopped: [Party, Party][] = [];

  count(what: string, times = 1): void {
    this.counts[what] = (this.counts[what] ?? 0) + times;
  }

  add(other: Tally, where = ''): void {
    for (const list of ['falseClears', 'falseAlarms', 'differences'] as const) {
      this[list].push(...other[list].map((fault) => where + fault));
    }
    for (const [what, times] of Object.entries(other.counts)) this.count(what, times);
  }
}

interface Said {
  kind: string;
  maybeSame?: boolean;
  paths: string[];
  branches: (string | null | undefined)[];
  sources: string[];
}

/** A branch, with a commit for each version of it that can be pushed. */
export interface Party {
  branch: string;
  versions: string[];
  /** Pushed branches at the same commit, under any of which its work may be listed. */
  copies?: string[];
}

export function saidIn({ sessions, overlaps, forecast, uncompared = [] }: Status): Said[] {
  const branchOf = (id: string) => sessions.find((session) => session.id === id)?.branch;
  return [
    ...overlaps.map((finding) => ({
      ...finding,
      branches: finding.sessions.map(branchOf),
      sources: [],
    })),
    ...[...forecast, ...uncompared].map((finding) => ({
      ...finding,
      branches: finding.sides.map(({ branch }) => branch),
      sources: finding.sides.map(({ source }) => source),
    })),
  ]
    .filter(({ kind }) => kind === 'conflict' || kind === 'same-file')
    .map(({ kind, path, otherPath = path, branches, sources, maybeSame }) => ({
      kind,
      maybeSame,
      branches,
      sources,
      paths: [path, otherPath],
    }));
}

function namesIn({ branches, sources }: Said): Said['branches'] {
  const pushed = branches.filter((_, side) => sources[side] === 'pushed');
  return [...branches, ...pushed.map((branch) => `origin/${branch}`)];
}

function union(sets: Set<string>[]): Set<string> {
  return new Set(sets.flatMap((set) => [...set]));
}

/** `main` is the commit that the reader has fetched. */
export function judge(oracle: Oracle, status: Status, all: Party[], main: string): Tally {
  const tally = new Tally();
  const said = saidIn(status);
  const hasGap = !seesEverything(status);
  const about = (...branches: string[]) =>
    said.filter((finding) => branches.every((one) => namesIn(finding).includes(one)));
  const names = (findings: Said[], id: string) =>
    findings.some(({ paths }) => paths.map(idOf).includes(id));
  const unlanded = ({ versions }: Party) =>
    versions.filter((version) => !oracle.hasLanded(version, main));
  const stopsWithMain = (party: Party) =>
    union(unlanded(party).map((version) => oracle.merge(main, version).conflicts));
  // Two branches with one commit are one piece of work, which is listed under either name.
  const namesOf = ({ versions }: Party) =>
    all
      .filter((other) => other.versions.some((one) => versions.includes(one)))
      .flatMap(({ branch, copies = [] }) => [branch, ...copies]);
  const hold = (pair: [Party, Party], stops: Set<string>, mayStop: () => Set<string>) => {
    const [a, b] = pair;
    const where = `${a.branch} and ${b.branch}`;
    const between = namesOf(a).flatMap((one) =>
      (b.branch === 'main' ? ['main'] : namesOf(b)).flatMap((other) => about(one, other)),
    );
    if (stops.size > 0) tally.stopped.push(pair);
    for (const id of stops) {
      if (names(between, id)) tally.count('stops that are findings');
      else if (hasGap)
        tally.count(
          `stops behind a gap: ${status.problems[0]?.message.replace(/".*"|\/\S+/g, '…').slice(0, 60)}`,
        );
      else tally.falseClears.push(`${where}: git stops on ${id}`);
    }
    const isOfThese = ({ sources, branches }: Said) =>
      sources.every((source, side) => source !== 'pushed' || branches[side]?.startsWith('p-'));
    const direct = about(a.branch, b.branch).filter(isOfThese);
    for (const { kind, paths, maybeSame } of hasGap ? [] : direct) {
      const mayBeRight = (path: string) => stops.has(idOf(path)) || mayStop().has(idOf(path));
      if (kind !== 'conflict' || paths.some(mayBeRight)) continue;
      if (maybeSame) tally.count('conflicts that may be the same change, and that git merges');
      else tally.falseAlarms.push(`${where}: git merges ${paths[0]}`);
    }
    tally.count('pairs');
    tally.count('pairs in doubt', Number(direct.some(({ kind }) => kind === 'same-file')));
  };
  const directly = (a: Party, b: Party) => () =>
    union(a.versions.flatMap((x) => b.versions.map((y) => oracle.merge(x, y).conflicts)));
  const integration = { branch: 'main', versions: [main] };
  for (const [index, a] of all.entries()) {
    hold([a, integration], stopsWithMain(a), directly(a, integration));
    for (const b of all.slice(index + 1)) {
      const stops = union(
        unlanded(a).flatMap((x) =>
          unlanded(b).flatMap((y) => [
            oracle.mergeInTurn(main, x, y),
            oracle.mergeInTurn(main, y, x),
          ]),
        ),
      );
      // Where one of them stops on main itself, that is held above, and the second merge is never made.
      for (const id of union([stopsWithMain(a), stopsWithMain(b)])) stops.delete(id);
      hold([a, b], stops, directly(a, b));
    }
  }
  tally.count('answers');
  tally.count('answers with a gap', Number(hasGap));
  return tally;
}
