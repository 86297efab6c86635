/** Does, as the roster changes, the work that a prompt would otherwise have to wait for. */
import { holdingsOf } from '../../../shared/overlaps.js';
import type { Holding, RosterChange } from '../../../shared/roster.js';
import type { Core } from '../../core.js';
import type { Workspace } from '../../team/workspace.js';
import { toldKey } from '../findings/own.js';
import { placeAt, type Session, type Told } from '../sessions/session.js';

/** Few enough pairs that grading them all is no burden on a file that everyone holds. */
const MOST_GRADED_AHEAD = 16;

export function followRoster(core: Core, workspace: Workspace, changes: RosterChange[]): void {
  const listeners = core.sessions.live.filter(({ told }) => told.size > 0);
  for (const change of changes) {
    if (!change.left) gradeAhead(core, workspace, change);
    for (const session of listeners) noteReason(core, session, change);
  }
}

function gradeAhead(core: Core, workspace: Workspace, changed: Holding): void {
  const { roster } = workspace;
  const { repository } = changed.entry.info;
  const count = roster.holdersOf(repository, changed.file.path).length;
  if (count < 2 || count > MOST_GRADED_AHEAD) return;
  for (const other of holdingsOf(roster, repository, changed.file.path)) {
    if (other.entry === changed.entry) continue;
    if (workspace.isHere(other.entry.machine)) core.grader.lines(other, changed);
    if (workspace.isHere(changed.entry.machine)) core.grader.lines(changed, other);
  }
}

/** The reason for a release is said once, when it happens, so it is kept for the next prompt. */
function noteReason(core: Core, session: Session, change: RosterChange): void {
  const key = toldKey(change.entry, change.file.path);
  const told = session.told.get(key);
  if (!told || told.left === change.left) return;
  if (change.left === 'withdrawn') {
    // The other side may have begun to ignore the path, and then it is not named again.
    session.told.delete(key);
  } else {
    const conflicted = change.left === 'landed' && conflicts(core, session, told, change);
    session.told.set(key, { ...told, left: change.left, conflicted });
  }
  core.sessions.changed(session);
}

function conflicts(core: Core, session: Session, told: Told, theirs: Holding): boolean {
  const workspace = core.trees.get(told.root)?.workspace;
  const entry = workspace?.ownEntry(placeAt(session, told.root)?.id ?? '');
  const file = entry?.files.get(told.path);
  if (!entry || !file || told.otherPath) return false;
  return core.grader.lines({ entry, file }, theirs).kind === 'conflict';
}
