/** Carries out what an effect asks of the world. */

import type { Effect } from '../model/effects.js';
import type { Model } from '../model/model.js';
import { sharingKeys } from '../model/tree.js';
import type { Engine } from './engine.js';
import { logUntold } from './notes.js';
import { moveClaims, screenClaims } from './own-claims.js';

export function perform(engine: Engine, effect: Effect, before: Model): void {
  const { state, trees, workspaces, preferences, registry, publisher, journal, revision } = engine;
  const tree = 'root' in effect && effect.root ? trees.get(effect.root) : undefined;
  switch (effect.type) {
    case 'hook':
      if (effect.event.type === 'stop' && effect.event.subagent === undefined && effect.root)
        engine.autoTrials.turnEnded(effect.root).catch(engine.problems.reportError);
      break;
    case 'scanned':
      engine.autoTrials.follow();
      publisher.scanned(effect.root, effect.scan.departed);
      engine.forecaster.changed();
      if (tree) void screenClaims(state.model, tree);
      revision.bump();
      break;
    case 'rescan':
      void tree?.worktree.refresh().then(() => engine.commit({ ...effect, type: 'command-over' }));
      break;
    case 'departed':
      publisher.scanned(effect.root, effect.departed);
      break;
    case 'worktree-relocated':
      publisher.relocate(effect.from, effect.to);
      preferences.setMutes(effect.to, preferences.mutes(effect.from));
      preferences.clearMutes(effect.from);
      engine.acceptances.move(effect.from, effect.to);
      break;
    case 'forget-choices':
      preferences.clearMutes(effect.root);
      engine.acceptances.remove((root) => root === effect.root);
      break;
    case 'prepare-edit':
      // Starting a process holds the event loop, so the hook is answered first.
      setImmediate(() => tree?.worktree.prepare(effect.paths));
      break;
    case 'scan-edit':
      void tree?.worktree.refresh(effect.paths).then(() => {
        const paths = effect.paths.filter((path) => !tree.worktree.work?.files.has(path));
        if (paths.length > 0) engine.commit({ ...effect, type: 'edit-came-to-nothing', paths });
      });
      break;
    case 'ended':
      logUntold(engine, before, effect.session).catch(engine.problems.reportError);
      break;
    case 'release-claims':
      for (const { claims } of workspaces.all) {
        claims.release(({ holder }) => effect.holders.includes(holder));
      }
      break;
    case 'mark-read':
      effect.workspace.markRead(effect.id, effect.outcome);
      break;
    case 'mark-tracking-told':
      registry.markTold([effect.tracked]);
      break;
    case 'mark-findings-told':
      if (tree) engine.history.told(tree, effect.ids);
      break;
    case 'log': {
      const session = state.model.sessions.get(effect.session);
      if (session) journal.record(session, effect.rows);
      break;
    }
    case 'worktree-moved':
      moveClaims(state.model, effect.tree, effect.from);
      engine.history.moved(effect.tree, effect.from);
      publisher.withdraw(effect.tree.root, { removed: false });
      break;
    case 'worktree-closed':
      publisher.withdraw(effect.root, effect);
      break;
    case 'choices-changed': {
      trees.rebind();
      engine.autoTrials.follow();
      const unshared = trees.all.filter((one) => !preferences.sharing(sharingKeys(one)).prompts);
      engine.commit({ type: 'prompts-unshared', roots: unshared.map(({ root }) => root) });
      for (const { uplink } of workspaces.joined) uplink?.describe();
      publisher.everythingChanged();
      revision.bump();
      break;
    }
  }
}
