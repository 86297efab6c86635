import { RuniError, UsageError } from '../../shared/errors.js';
import { LIMITS } from '../../shared/limits.js';
import type { Params, ResultOf, SentMessage } from '../../shared/local-api.js';
import { checkMessage } from '../../shared/message-text.js';
import { randomId } from '../../shared/node/ids.js';
import type { MessageDraft } from '../../shared/protocol.js';
import { isLive } from '../../shared/roster.js';
import { quoted } from '../../shared/text.js';
import { isoTime, TIMING } from '../../shared/timing.js';
import type { Engine } from '../engine/engine.js';
import { hearFromAll } from '../engine/relays.js';
import { sessionNamed } from '../model/sessions/caller.js';
import type { Scope } from '../model/tree.js';
import { within } from '../platform/waiting.js';
import type { Outgoing } from '../team/mailbox.js';
import type { Workspace } from '../team/workspace.js';
import { BRANCH_PREFIX, callerOf, scopeIfAny, TRACK_FIRST } from './scopes.js';

type Address = Pick<MessageDraft, 'to' | 'repository'>;

function addressIn(workspace: Workspace, name: string, scope?: Scope): Address | undefined {
  const { roster, replica, uplink, identity } = workspace;
  const live = roster.machineIds.flatMap((machine) => roster.ofMachine(machine)).filter(isLive);
  const entry = [...live, ...(replica.lastSeen?.sessions ?? [])].find(
    ({ info }) => info.id === name || info.session === name,
  );
  if (entry) {
    const { machine, info } = entry;
    const to = { member: workspace.whereabouts(machine).member, machine, session: info.session };
    return { to, repository: info.repository };
  }
  if (!replica.members.some((member) => member.name === name)) return undefined;
  return {
    to: uplink ? { member: name } : { member: name, machine: identity.machine },
    repository: scope?.workspace === workspace ? scope.repository.id : undefined,
  };
}

type Destination = Address & { workspace: Workspace };

function toName(engine: Engine, typed: string, scope: Scope | undefined): Destination {
  const name = sessionNamed(engine.sessions, typed)?.id ?? typed.normalize('NFC').replace(/^@/, '');
  for (const workspace of [...(scope ? [scope.workspace] : []), ...engine.workspaces.all]) {
    const address = addressIn(workspace, name, scope);
    if (address) return { workspace, ...address };
  }
  throw new RuniError(
    `There is no live session or member called ${quoted(typed)}.`,
    'See sessions with runi status, and members with runi members. For a branch, write branch:NAME.',
  );
}

function toBranch(typed: string, scope: Scope | undefined): Destination {
  const branch = typed.replace(/^refs\/heads\//, '');
  if (!/^\S+$/.test(branch) || branch.length > LIMITS.labelLength) {
    const fix = 'Write it like branch:fix-login';
    throw new UsageError(`${quoted(branch)} is not a branch's name.`, fix);
  }
  if (!scope) throw new RuniError('A message to a branch needs a tracked repository.', TRACK_FIRST);
  const { workspace, repository } = scope;
  const { member, machine } = workspace.identity;
  const to = workspace.uplink ? { member, branch } : { member, machine, branch };
  return { workspace, to, repository: repository.id };
}

function describe({ draft, sentAt, state, reason }: Outgoing): SentMessage {
  const { member, session, branch } = draft.to;
  const person = session ? `${member} (session ${session})` : member;
  const to = branch === undefined ? person : `${BRANCH_PREFIX}${branch}`;
  return { id: draft.id, to, text: draft.text, sentAt: isoTime(sentAt), state, reason };
}

async function exchangeMail(engine: Engine): Promise<void> {
  for (const { mailbox } of engine.workspaces.joined) mailbox.settle();
  await hearFromAll(engine);
}

export async function send(engine: Engine, params: Params<'send'>): Promise<SentMessage> {
  const text = checkMessage(params.text);
  const scope = await scopeIfAny(engine, params);
  const fromSession = (await callerOf(engine, params.caller, scope?.tree))?.id;
  await scope?.tree?.worktree.settling();
  await exchangeMail(engine);

  const { workspace, ...address } = params.to.startsWith(BRANCH_PREFIX)
    ? toBranch(params.to.slice(BRANCH_PREFIX.length), scope)
    : toName(engine, params.to, scope);
  const { uplink } = workspace;
  if (uplink?.refused && !workspace.isHere(address.to.machine ?? '')) throw uplink.unreachable();
  const draft: MessageDraft = { id: randomId(), ...address, fromSession, text };
  await within(TIMING.relayRequest, workspace.mailbox.send(draft), engine.clock);
  const sent = workspace.mailbox.outgoing.find((other) => other.draft.id === draft.id) as Outgoing;
  if (sent.state === 'refused')
    throw new RuniError(`The relay refused the message: ${sent.reason}`);
  return describe(sent);
}

export async function sent(engine: Engine, { cached }: Params<'sent'>): ResultOf<'sent'> {
  if (!cached) await exchangeMail(engine);
  const outgoing = engine.workspaces.all.flatMap(({ mailbox }) => mailbox.outgoing);
  return { messages: outgoing.sort((a, b) => a.sentAt - b.sentAt).map(describe) };
}
