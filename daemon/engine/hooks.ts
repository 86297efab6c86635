/** What each of an agent's events does, and what it is answered with. */
import type { AgentEvent, Answer } from '../../agents/events.js';
import { LIMITS } from '../../shared/limits.js';
import type { ProcessId } from '../../shared/node/processes.js';
import { inert } from '../../shared/text.js';
import type { Core } from '../core.js';
import { locate } from '../git/locate.js';
import {
  closeEdits,
  endEdit,
  endShell,
  endTools,
  startEdit,
  startShell,
  type Target,
  type Use,
} from '../model/holds/tool-use.js';
import { guard } from '../model/notices/guard.js';
import { begin, end, forgetTelling } from '../model/sessions/lifetime.js';
import { ensurePlace, type Session } from '../model/sessions/session.js';
import type { HookResult } from '../server/service.js';
import { brief, briefSubagent } from './briefings.js';
import { sharingKeys, type Tree } from './trees.js';

const MOST_UNHEARD = 3;

interface Scene extends Use {
  /** The worktree that the event's directory is in, if that is tracked. */
  tree: Tree | undefined;
  targets: Target[];
}

/** Looking for the agent's process costs a little, so a live session does it only on a start. */
export function needsProcess(core: Core, event: AgentEvent): boolean {
  const known = core.sessions.find(event.agent, event.session);
  return !known?.process || event.type === 'start';
}

async function targetAt(core: Core, path: string, at: number): Promise<Target | undefined> {
  // An agent's directory is usually the root of a watched worktree, which needs no search.
  const checkout = core.trees.get(path)?.worktree.checkout;
  const located = checkout ? { checkout, path: '' } : locate(path);
  const tree = located && (await core.trees.enter(located.checkout, at));
  return tree && { tree, path: located.path };
}

export async function handleEvent(
  core: Core,
  event: AgentEvent,
  { at, process }: { at: number; process: ProcessId | undefined },
): Promise<HookResult | undefined> {
  const known = core.sessions.find(event.agent, event.session);
  const isLive = known !== undefined && known.state !== 'ended';
  if (!isLive && (event.type === 'stop' || event.type === 'end')) return undefined;

  const tree = (await targetAt(core, event.cwd, at))?.tree;
  const targets: Target[] = [];
  for (const path of 'paths' in event ? event.paths : []) {
    const target = await targetAt(core, path, at);
    if (target?.path) targets.push(target);
  }
  if (!isLive && !tree && targets.length === 0) return undefined;

  const session = begin(core, event, { process, root: tree?.root }, at);
  if (!isLive) core.publisher.sessionChanged(session);
  if (!event.subagent || !session.current) moveTo(core, session, tree ?? targets[0]?.tree);
  if (event.type === 'prompt') tree?.workspace.uplink?.hurry();

  const scene = { session, event, at, tree, targets };
  applyEvent(core, scene);
  session.lastActiveAt = Math.max(session.lastActiveAt, at);
  core.sessions.touched(session);
  core.publisher.sessionActive(session);
  return answerEvent(core, scene);
}

function moveTo(core: Core, session: Session, tree: Tree | undefined): void {
  if (!tree) return;
  const places = session.placesMade;
  ensurePlace(session, tree.root);
  if (session.current === tree.root && session.placesMade === places) return;
  session.current = tree.root;
  core.sessions.changed(session);
  core.publisher.sessionChanged(session);
}

function applyEvent(core: Core, scene: Scene): void {
  const { session, event, at, tree, targets } = scene;
  const isMain = event.subagent === undefined;
  switch (event.type) {
    case 'start':
    case 'compact':
      if (!isMain || (event.type === 'start' && event.source === 'new')) break;
      forgetTelling(session);
      core.sessions.changed(session);
      break;
    case 'prompt':
      // An interrupted turn sends no end.
      endTools(core, scene);
      if (isMain) startTurn(core, scene, event.opening);
      break;
    case 'edit-start':
      if (isMain) session.state = 'working';
      startEdit(core, scene, targets);
      break;
    case 'edit-end':
      if (event.endsShell) endShell(core, scene, undefined, event.endsShell);
      endEdit(core, scene, targets);
      break;
    case 'shell-start':
      if (isMain) session.state = 'working';
      startShell(core, scene, tree, event.call);
      break;
    case 'shell-end':
      endShell(core, scene, tree, event.call);
      break;
    case 'tools-done':
      endTools(core, scene);
      break;
    case 'activity':
      session.calledAt = at;
      break;
    case 'subagent-start':
      break;
    case 'stop':
      endTools(core, scene);
      if (isMain) session.state = 'idle';
      break;
    case 'end':
      if (event.cleared) session.state = 'clearing';
      else end(core, session, at);
      break;
  }
}

function startTurn(core: Core, { session, tree }: Scene, opening: string | undefined): void {
  session.state = 'working';
  if (opening === undefined) return;
  const isShared = tree !== undefined && core.preferences.sharing(sharingKeys(tree)).prompts;
  session.prompt = isShared ? inert(opening, LIMITS.promptLength) : undefined;
}

async function answerEvent(core: Core, scene: Scene): Promise<HookResult | undefined> {
  const { session, event } = scene;
  if (event.type === 'edit-start') return guardEdit(core, scene, event);
  if (!event.hears) return undefined;
  if (event.subagent !== undefined) {
    const isNew = event.type === 'subagent-start' || event.type === 'prompt';
    if (isNew) return briefSubagent(core, session, event.subagent);
  } else if (event.type === 'prompt') {
    return brief(core, session, 'prompt');
  }
  if (event.type !== 'edit-end') return undefined;

  const withNotes = core.preferences.settings['edit-notes'] === 'on' && !event.subagent;
  const notes = withNotes ? await brief(core, session, 'edit') : undefined;
  const context = [...session.unheard.splice(0), notes?.answer.context].filter(Boolean).join('\n');
  if (!context) return notes;
  return { answer: { ...notes?.answer, context }, retract: () => notes?.retract() };
}

async function guardEdit(
  core: Core,
  scene: Scene,
  { tool, call, borrowed, hears }: Extract<AgentEvent, { tool: string }>,
): Promise<HookResult | undefined> {
  const { session, targets } = scene;
  const attempt = { session, tool, call, borrowed: borrowed ?? false, targets };
  const answer: Answer | undefined = await guard(core, attempt);
  if (!answer) return undefined;
  // The edit will not happen, so whatever changes the file from now on is someone else's doing.
  if (answer.deny) closeEdits(scene);
  if (answer.context && !hears) {
    session.unheard = [...session.unheard, answer.context].slice(-MOST_UNHEARD);
  }
  return { answer, retract: () => {} };
}
