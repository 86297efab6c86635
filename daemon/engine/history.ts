/** The one writer of the history that `runi report` reads. */

import { z } from 'zod';
import { areSame, ensure, uniqueBy } from '../../shared/collections.js';
import type { StoredFile } from '../../shared/node/stored-file.js';
import type { RosterChange } from '../../shared/roster.js';
import type { Forecast } from '../model/findings/find.js';
import { keyIn } from '../model/findings/piece.js';
import { markLeft } from '../model/history/left.js';
import { observe } from '../model/history/observe.js';
import {
  isSetAside,
  markTold,
  type RecordedSide,
  type Records,
  recordSchema,
  withEach,
} from '../model/history/records.js';
import type { Tracked, Tree } from '../model/tree.js';
import { withRenamedLenders } from '../store/loans.js';
import type { Engine } from './engine.js';

/** Comparing all pairs can be dear in a large team, so it gets one part in this many of the time. */
const REST_RATIO = 300;

export class History {
  /** The sides that may be on a remote by now. It is another list after each change, also one back. */
  gone: RecordedSide[] = [];
  private current: Records = [];
  private saved: Records;
  private readonly file: StoredFile<Records>;
  private looked = { revision: 0, restUntil: 0 };

  constructor(private readonly engine: Engine) {
    this.file = engine.world.files.open<Records>('history.json', {
      version: 1,
      schema: z.array(recordSchema),
    });
    this.set(this.file.read() ?? []);
    this.saved = this.current;
  }

  get records(): Records {
    return this.current;
  }

  record({ repository, workspace }: Tree, forecast: Forecast): void {
    const { clock, trees, acceptances, trials } = this.engine;
    const isOutOfSight = (machine: string): boolean =>
      workspace.uplink ? workspace.isOutOfSight(machine) : !workspace.isHere(machine);
    const isPaused = (machine: string): boolean => workspace.isPaused(machine);
    const before = new Set(this.current);
    const lastFetchIn = this.lastFetches();
    const lastFetch = (): number => lastFetchIn(repository.id);
    const seen = { repository: repository.id, forecast, isOutOfSight, isPaused, lastFetch };
    this.set(observe(this.current, seen, clock.now()));
    const changed = this.current.filter((record) => !before.has(record));
    // The same two branches may collide anew, and that is not what was accepted.
    const over = new Set<string>();
    for (const record of changed) {
      const { id, formerId = id, outcome } = record;
      if (outcome !== 'open' && !isSetAside(record, clock.now())) over.add(id);
      if (formerId === id) continue;
      over.add(formerId);
      for (const { root } of trees.all) {
        const severity = acceptances.at(root)[formerId];
        if (severity) acceptances.add(root, { [id]: severity });
      }
    }
    if (over.size > 0) acceptances.remove((_root, id) => over.has(id));
    trials.follow(repository.id, forecast, clock.now());
    this.followLenders(repository.id, forecast);
  }

  private followLenders(repository: string, { pieces }: Forecast): void {
    const loans = this.engine.loans.of(repository) ?? [];
    const lenders = pieces.flatMap(({ borrowed }) => borrowed ?? []);
    const renamed = withRenamedLenders(loans, new Map(lenders.map((one) => [one.base, one])));
    if (!areSame(renamed, loans)) this.engine.loans.set(repository, renamed);
  }

  /** A machine has another id in each workspace, and each time that it joins. */
  moved(tree: Tree, from: Tracked): void {
    const [before, after] = [keyIn({ ...tree, ...from }, null), keyIn(tree, null)];
    const { machine, member } = tree.workspace.identity;
    const moved = (side: RecordedSide): RecordedSide =>
      side.work.startsWith(before)
        ? { ...side, work: side.work.replace(before, after), machine, member }
        : side;
    const records = withEach(this.current, (record) => {
      const sides = record.sides.map(moved);
      return areSame(sides, record.sides) ? record : { ...record, sides };
    });
    this.set(records);
  }

  told(tree: Tree, ids: string[]): void {
    this.record(tree, this.engine.forecaster.findings(tree));
    this.set(markTold(this.current, new Set(ids), this.engine.clock.now()));
  }

  rosterChanged(changes: RosterChange[]): void {
    const { workspaces } = this.engine;
    const records = markLeft(this.current, changes, {
      isHere: (machine) => workspaces.all.some((workspace) => workspace.isHere(machine)),
      now: this.engine.clock.now(),
      lastFetchIn: this.lastFetches(),
    });
    this.set(records);
  }

  /** Looks at every repository, if anything has changed. */
  follow(): void {
    const { clock, trees, forecaster, revision } = this.engine;
    const start = clock.now();
    if (revision.current === this.looked.revision || start < this.looked.restUntil) return;
    const oneOfEach = uniqueBy(trees.all, ({ repository }) => repository.id);
    for (const tree of oneOfEach) this.record(tree, forecaster.findings(tree, { all: true }));
    const restUntil = start + (clock.now() - start) * REST_RATIO;
    this.looked = { revision: revision.current, restUntil };
  }

  save(): void {
    if (this.saved !== this.current) this.file.write(this.current);
    this.saved = this.current;
  }

  private set(records: Records): void {
    if (records === this.current) return;
    this.current = records;
    const gone = records.flatMap(({ sides }) => sides.filter((side) => side.gone?.mayBePushed));
    if (!areSame(gone, this.gone)) this.gone = gone;
  }

  /** Looks at the disk once for a repository, however many of its records ask. */
  private lastFetches(): (repository: string) => number {
    const { fetcher, trees } = this.engine;
    const known = new Map<string, number>();
    return (id) => ensure(known, id, () => fetcher.lastFetchIn(trees.ofRepository(id)));
  }
}
