import { RuniError } from '../../shared/errors.js';
import { LIMITS } from '../../shared/limits.js';
import type { Params, Results, SentMessage } from '../../shared/local-api.js';
import type { MessageDraft } from '../../shared/protocol.js';
import { isLive } from '../../shared/roster.js';
import { inert, quoted } from '../../shared/text.js';
import { TIMING } from '../../shared/timing.js';
import type { Engine } from '../engine/engine.js';
import { fitsAnswer } from '../model/notices/wording.js';
import { sessionNamed } from '../model/sessions/caller.js';
import type { Scope } from '../model/tree.js';
import { randomId } from '../platform/ids.js';
import { within } from '../platform/waiting.js';
import type { Outgoing } from '../team/mailbox.js';
import type { Workspace } from '../team/workspace.js';
import { isoTime } from './status.js';

type Parts = Pick<Engine, 'clock' | 'view' | 'workspaces' | 'scopes' | 'relays'>;

function checkText(typed: string): string {
  const text = inert(typed, Number.POSITIVE_INFINITY).trim();
  if (text === '') throw new RuniError('The message is empty.', 'Give some text.', { usage: true });
  if (text.length > LIMITS.messageLength || !fitsAnswer(text)) {
    throw new RuniError(
      `A message may have ${LIMITS.messageLength} characters, fewer if many are quotes or tags, and this is too long at ${text.length}.`,
      'Shorten it.',
    );
  }
  return text;
}

type Address = Pick<MessageDraft, 'to' | 'repository'>;

function addressIn(workspace: Workspace, name: string, scope?: Scope): Address | undefined {
  const { roster, replica, uplink, identity } = workspace;
  const entry = roster.machineIds
    .flatMap((machine) => roster.ofMachine(machine))
    .find((other) => isLive(other) && (other.info.id === name || other.info.session === name));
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

function describe({ draft, sentAt, state, reason }: Outgoing): SentMessage {
  const { member, session } = draft.to;
  const to = session ? `${member} (session ${session})` : member;
  return { id: draft.id, to, text: draft.text, sentAt: isoTime(sentAt), state, reason };
}

async function hearFromAll(engine: Parts): Promise<void> {
  for (const { mailbox } of engine.workspaces.joined) mailbox.settle();
  await engine.relays.hearFromAll();
}

export async function send(engine: Parts, params: Params<'send'>): Promise<SentMessage> {
  const text = checkText(params.text);
  const scope = await engine.scopes.ifAny(params);
  const fromSession = (await engine.scopes.caller(params.caller, scope?.tree))?.id;
  await scope?.tree?.worktree.settling();
  await hearFromAll(engine);

  const name =
    sessionNamed(engine.view().sessions, params.to)?.id ??
    params.to.normalize('NFC').replace(/^@/, '');
  const candidates = [...(scope ? [scope.workspace] : []), ...engine.workspaces.all];
  const workspace = candidates.find((candidate) => addressIn(candidate, name));
  const address = workspace && addressIn(workspace, name, scope);
  if (!workspace || !address) {
    throw new RuniError(
      `There is no live session or member called ${quoted(params.to)}.`,
      'See sessions with runi status, and members with runi members.',
    );
  }
  const { uplink } = workspace;
  if (uplink?.refused && !workspace.isHere(address.to.machine ?? '')) throw uplink.unreachable();
  const draft: MessageDraft = { id: randomId(), ...address, fromSession, text };
  await within(TIMING.relayRequest, workspace.mailbox.send(draft), engine.clock);
  const sent = workspace.mailbox.outgoing.find((other) => other.draft.id === draft.id) as Outgoing;
  if (sent.state === 'refused')
    throw new RuniError(`The relay refused the message: ${sent.reason}`);
  return describe(sent);
}

export async function sent(engine: Parts, { cached }: Params<'sent'>): Promise<Results['sent']> {
  if (!cached) await hearFromAll(engine);
  const outgoing = engine.workspaces.all.flatMap(({ mailbox }) => mailbox.outgoing);
  return { messages: outgoing.sort((a, b) => a.sentAt - b.sentAt).map(describe) };
}
