/** Asks a teammate's machine for all of a worktree's changes, for a hand-off, and answers theirs. */

import { deflateSync } from 'node:zlib';
import type { DirectOf } from '../../shared/direct.js';
import { RuniError } from '../../shared/errors.js';
import { LIMITS } from '../../shared/limits.js';
import { randomId } from '../../shared/node/ids.js';
import type { Holder } from '../../shared/presence.js';
import { hasCommit } from '../git/commits.js';
import { runGit } from '../git/run.js';
import type { Piece } from '../model/findings/piece.js';
import type { Tree } from '../model/tree.js';
import { RateLimit } from '../platform/waiting.js';
import { passPatch } from '../team/gate.js';
import type { Workspace } from '../team/workspace.js';
import { commitTravelling } from '../work/export.js';
import type { Engine } from './engine.js';

const PER_MINUTE = 10;

export class Patches {
  private readonly rate = new RateLimit(PER_MINUTE);

  constructor(private readonly engine: Engine) {}

  /** `patch` is the teammate's text, and so untrusted. It applies to `from`. */
  async ask(
    { workspace, worktree }: Tree,
    piece: Piece,
  ): Promise<{ from: string; patch: string; leftOut: number }> {
    const { member, teammate = '', lineage, work, entries } = piece;
    const known = await Promise.all(
      [lineage?.head, work.base].map(
        async (id) => id && (await hasCommit(worktree.readers.store, id)) && id,
      ),
    );
    const from = known.find(Boolean);
    if (!from)
      throw new RuniError(
        `This clone lacks the commit that ${member}'s work starts from.`,
        'Add --fetch, or ask them to push.',
      );
    const question = {
      kind: 'patch-wanted',
      id: randomId(),
      holder: entries[0]?.info.id ?? '',
      from,
    } as const;
    const reply = await this.engine.calls.call(workspace, teammate, question);
    const {
      patch,
      leftOut = 0,
      isTooLarge,
    } = reply?.kind === 'patch' ? reply : ({} as DirectOf<'patch'>);
    if (patch !== undefined) return { from, patch, leftOut };
    const cause = isTooLarge
      ? 'has more changes than a patch may hold'
      : 'is offline, or gave no patch';
    throw new RuniError(
      `${member}'s machine ${cause}.`,
      'Try again once it is back, or once they have pushed and you have fetched.',
    );
  }

  async answer(
    workspace: Workspace,
    machine: string,
    { id, holder, from }: DirectOf<'patch-wanted'>,
  ): Promise<void> {
    const { clock, trees, journal } = this.engine;
    const published = (): Holder | undefined => workspace.announcer?.told(holder);
    const info = published()?.info;
    const isShared =
      info?.sharing.diffs &&
      [info.lineage?.head, info.baseCommit].includes(from) &&
      this.rate.admits(clock.now());
    const tree = isShared ? trees.all.find((one) => one.id === info.checkout) : undefined;
    const read = tree && info && (await this.read(tree, info.branch, from));
    const isTooLarge = read && read.patch.length > LIMITS.patchBytes;
    // The gate is asked again, since the switch may have been turned while git ran.
    const patch =
      read && !isTooLarge ? passPatch(published(), read.patch.toString('base64')) : undefined;
    workspace.sendDirect(machine, {
      kind: 'patch',
      id,
      patch,
      isTooLarge,
      leftOut: patch === undefined ? undefined : read?.leftOut,
    });
    if (patch === undefined || !tree || !info) return;
    const asker = workspace.whereabouts(machine);
    const row = {
      root: tree.root,
      holder: `${asker.member} on ${asker.machine}`,
      answer: 'shared all changes',
    };
    journal.record({ id: info.session, agentSession: '' }, [{ type: 'diff', ...row }]);
  }

  private async read(
    { worktree }: Tree,
    branch: string | null,
    from: string,
  ): Promise<{ patch: Buffer; leftOut: number } | undefined> {
    await worktree.refresh();
    const { readers, privacy, parked } = worktree;
    const work = [worktree.work, ...parked].find((one) => one?.branch === branch);
    const [snapshot] = work?.isMidOperation ? [] : (work?.snapshots ?? []);
    if (!snapshot || worktree.problem) return undefined;
    const hidden = (paths: string[]): Promise<Set<string>> => privacy.hidden(paths);
    const { commit, leftOut } = await commitTravelling(readers, snapshot, {
      from,
      hidden,
      linesOnly: true,
    });
    const { stdout } = await runGit(readers.store, [
      'diff-tree',
      '--patch',
      '--full-index',
      '--no-renames',
      from,
      commit,
    ]);
    return { patch: deflateSync(stdout), leftOut };
  }
}
