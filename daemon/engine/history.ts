/** The one writer of the history that `runi report` reads. */

import type { StoredFile } from '../../shared/node/stored-file.js';
import type { RosterChange } from '../../shared/roster.js';
import type { Forecast } from '../model/findings/find.js';
import { isSetAside, markLeft, markTold, observe, type Records } from '../model/history/records.js';
import type { Tree } from '../model/tree.js';
import type { Revision } from '../platform/waiting.js';
import type { Acceptances } from '../store/acceptances.js';
import { HISTORY_FORMAT, type StoredHistory } from '../store/history-format.js';
import type { Forecaster } from './forecast/forecaster.js';
import type { Trees } from './trees.js';
import type { World } from './world.js';

/** Comparing all pairs can be dear in a large team, so it gets one part in this many of the time. */
const REST_RATIO = 300;

interface Parts extends Pick<World, 'clock' | 'files'> {
  trees: Trees;
  forecaster: Forecaster;
  acceptances: Acceptances;
  revision: Revision;
}

export class History {
  private current: Records;
  private saved: Records;
  private readonly file: StoredFile<StoredHistory>;
  private looked = { revision: 0, restUntil: 0 };

  constructor(private readonly parts: Parts) {
    this.file = parts.files.open('history.json', HISTORY_FORMAT);
    this.current = this.file.read() ?? [];
    this.saved = this.current;
  }

  get records(): Records {
    return this.current;
  }

  record({ repository, workspace }: Tree, forecast: Forecast): void {
    const { clock, trees, acceptances } = this.parts;
    const isOutOfSight = (machine: string): boolean => workspace.isOutOfSight(machine);
    const before = new Set(this.current);
    this.current = observe(
      this.current,
      { repository: repository.id, forecast, isOutOfSight },
      clock.now(),
    );
    const changed = this.current.filter((record) => !before.has(record));
    for (const { id, formerId = id } of changed) {
      for (const { root } of formerId === id ? [] : trees.all) {
        const severity = acceptances.at(root)[formerId];
        if (severity) acceptances.add(root, { [id]: severity });
      }
    }
    // The same two branches may collide anew, and that is not what was accepted.
    const ended = changed.filter(
      (record) => record.outcome !== 'open' && !isSetAside(record, clock.now()),
    );
    const over = new Set([
      ...ended.map(({ id }) => id),
      ...changed.flatMap(({ id, formerId = id }) => (formerId === id ? [] : formerId)),
    ]);
    if (over.size > 0) acceptances.remove((_root, id) => over.has(id));
  }

  told(tree: Tree, ids: string[]): void {
    this.record(tree, this.parts.forecaster.findings(tree));
    this.current = markTold(this.current, new Set(ids), this.parts.clock.now());
  }

  rosterChanged(changes: RosterChange[]): void {
    this.current = markLeft(this.current, changes);
  }

  /** Looks at every repository, if anything has changed. */
  follow(): void {
    const { clock, trees, forecaster, revision } = this.parts;
    const start = clock.now();
    if (revision.current === this.looked.revision || start < this.looked.restUntil) return;
    const oneOfEach = new Map(trees.all.toReversed().map((tree) => [tree.repository.id, tree]));
    for (const tree of oneOfEach.values())
      this.record(tree, forecaster.findings(tree, { all: true }));
    this.looked = {
      revision: revision.current,
      restUntil: start + (clock.now() - start) * REST_RATIO,
    };
  }

  save(): void {
    if (this.saved !== this.current) this.file.write(this.current);
    this.saved = this.current;
  }
}
