/** Holds one machine's status against git's verdict on each pair of worktrees, and on each and main. */
import type { Status } from '../../shared/status.js';
import type { Oracle } from './oracle.js';
import { idOf, type Seat } from './stage.js';
import type { Judge, Verdict } from './walk.js';

interface Said {
  kind: string;
  ids: string[];
  branches: (string | null | undefined)[];
}

/** A worktree, or main as the reader has fetched it. */
interface Party {
  branch: string;
  commit: string;
}

function saidIn({ sessions, overlaps, forecast, uncompared = [] }: Status): Said[] {
  const branchOf = (id: string) => sessions.find((session) => session.id === id)?.branch;
  const ofWorktrees = [...forecast, ...uncompared].filter(({ sides }) =>
    sides.every(({ source }) => source !== 'pushed'),
  );
  return [
    ...overlaps.map((finding) => ({ ...finding, branches: finding.sessions.map(branchOf) })),
    ...ofWorktrees.map((finding) => ({
      ...finding,
      branches: finding.sides.map(({ branch }) => branch),
    })),
  ].map(({ kind, path, otherPath = path, branches }) => ({
    kind,
    branches,
    ids: [path, otherPath].map(idOf),
  }));
}

function judgePair(
  oracle: Oracle,
  status: Status,
  [a, b]: [Party, Party],
  main: Party,
  verdict: Verdict,
): void {
  const all = saidIn(status).filter(({ kind }) => kind === 'conflict' || kind === 'same-file');
  const between = (x: Party, y: Party) =>
    all.filter(({ branches }) => branches.includes(x.branch) && branches.includes(y.branch));
  const said = between(a, b);
  const { conflicts } = oracle.merge(a.commit, b.commit);
  const where = `${a.branch} and ${b.branch}`;

  for (const { ids } of said.filter(({ kind }) => kind === 'conflict')) {
    if (!ids.some((id) => conflicts.has(id))) verdict.faults.push(`${where}: git merges ${ids[0]}`);
  }
  const isBehind = status.problems.some(({ fix }) => fix.includes('runi config fetch'));
  for (const id of conflicts) {
    const names = (finding: Said) => finding.ids.includes(id);
    if (said.some(names)) continue;
    // One side carries main's commits, and the other's conflict with those is told as one with main.
    const isWithMain = [...between(a, main), ...between(b, main)].some(names);
    const hasLanded = () => [a, b].some(({ commit }) => oracle.hasLanded(commit, id, main.commit));
    const excuse =
      (isWithMain && 'with main') || (hasLanded() && 'landed') || (isBehind && 'told to fetch');
    if (excuse) verdict.count(`conflicts ${excuse}`);
    else verdict.faults.push(`${where}: git stops on ${id}`);
  }

  const theirs = oracle.changed(`${a.commit}...${b.commit}`);
  const shared = [...oracle.changed(`${b.commit}...${a.commit}`)].filter((id) => theirs.has(id));
  const doubts = said.filter(({ kind }) => kind === 'same-file');
  verdict.count('pairs');
  verdict.count('pairs in doubt', Math.min(1, doubts.length));
  verdict.count('files', shared.length);
  verdict.count('files in doubt', doubts.length);
  verdict.count('conflicts', conflicts.size);
  if (isBehind) verdict.count('files in doubt before a fetch', doubts.length);
}

export const grades: Judge = ({ oracle, stage, snapshots, reader, status }, verdict) => {
  const partyOf = (seat: Seat): Party => ({
    branch: seat.branch,
    commit: snapshots.get(seat) as string,
  });
  const main = { branch: 'main', commit: reader.repo.git('rev-parse', 'origin/main') };
  const parties = [...stage.seats.map(partyOf), main];
  for (const [index, a] of parties.entries()) {
    for (const b of parties.slice(index + 1)) judgePair(oracle, status, [a, b], main, verdict);
  }
};
