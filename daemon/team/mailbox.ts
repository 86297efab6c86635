/**
 * The messages that this machine has sent and received in one workspace. Each step is saved before
 * anyone hears of it, and repeated until it is acknowledged, so a crash loses nothing.
 */

import { uniqueBy } from '../../shared/collections.js';
import { messageOf, RuniError } from '../../shared/errors.js';
import { LIMITS } from '../../shared/limits.js';
import { isForMember } from '../../shared/message-address.js';
import type { Message, MessageDraft, MessageState } from '../../shared/protocol.js';
import { MINUTE, TIMING } from '../../shared/timing.js';
import { Unsettled } from './requests.js';
import type { Mail } from './stored.js';
import type { Uplink } from './uplink.js';
import type { Slot } from './workspace.js';

export type Outgoing = Mail['outgoing'][number];
export type Outcome = Mail['handled'][number]['outcome'];

export interface MailboxParts {
  self: { machine: string; member: string };
  uplink: Uplink | undefined;
  now(): number;
  hasOtherMachines(): boolean;
  /** Its `write` throws if the mail is not safely on the disk. */
  slot: Slot<Mail>;
  changed(): void;
}

export const NO_MAIL: Mail = { outgoing: [], waiting: [], handled: [] };

const SETTLED_KEPT = 100;
const HANDLED_KEPT = 2 * LIMITS.waitingMessagesPerMember;

function isOpen({ state }: Outgoing): boolean {
  return state === 'queued' || state === 'waiting';
}

export class Mailbox {
  private mail: Mail;
  /** Messages that are with the relay, or on their way, on this connection. */
  private readonly posted = new Set<string>();
  /** Messages to a branch. The relay keeps them, for whichever machine has a session there first. */
  private offered: Message[] = [];
  /** Messages that the relay gives to another of the member's machines once this one is away. */
  private lent: Message[] = [];
  private readonly receiptsDue = new Map<string, Outcome>();

  constructor(private readonly parts: MailboxParts) {
    this.mail = parts.slot.read() ?? NO_MAIL;
  }

  get outgoing(): readonly Outgoing[] {
    return this.mail.outgoing;
  }

  get waiting(): readonly Message[] {
    return [...this.mail.waiting, ...this.lent, ...this.offered];
  }

  /** Throws if the message is not accepted. Resolves when the relay has answered, or cannot. */
  send(draft: MessageDraft): Promise<void> {
    const sentAt = this.parts.now();
    this.checkLimits(sentAt);
    const { self } = this.parts;
    const staysHere = draft.to.machine === self.machine;
    const settled = this.mail.outgoing.filter((sent) => !isOpen(sent));
    const forgotten = new Set(settled.slice(0, -SETTLED_KEPT));
    const sent: Outgoing = { draft, sentAt, state: staysHere ? 'waiting' : 'queued' };
    const outgoing = [...this.mail.outgoing.filter((old) => !forgotten.has(old)), sent];
    const waiting = this.mail.waiting.concat(staysHere ? { ...draft, from: self, sentAt } : []);
    this.commit({ outgoing, waiting });
    return this.post(sent);
  }

  /** Goes on with the mail of this machine's earlier membership. */
  takeOver({ mail, parts }: Mailbox): void {
    const readdressed = <Some extends MessageDraft>(message: Some): Some =>
      message.to.machine === parts.self.machine
        ? { ...message, to: { ...message.to, ...this.parts.self } }
        : message;
    const outgoing = mail.outgoing.map((sent) => ({ ...sent, draft: readdressed(sent.draft) }));
    const waiting = [...mail.waiting.map(readdressed), ...this.mail.waiting];
    this.commit({
      outgoing: [...outgoing, ...this.mail.outgoing],
      waiting: uniqueBy(waiting, ({ id }) => id),
      handled: [...mail.handled, ...this.mail.handled].slice(-HANDLED_KEPT),
    });
    this.settle();
  }

  /** A message from the relay, with its time already on this machine's clock. */
  receive(message: Message): void {
    if (this.answerIfHandled(message) || this.waiting.some(({ id }) => id === message.id)) return;
    if (isForMember(message) && this.parts.hasOtherMachines()) this.lent.push(message);
    else this.commit({ waiting: [...this.mail.waiting, message] });
  }

  offer(messages: Message[]): void {
    this.offered = messages.filter((message) => !this.answerIfHandled(message));
  }

  /** For when a hook has taken the message. It is out at once, even if the disk refuses to say so. */
  markRead(id: string, outcome: Outcome): void {
    const { outgoing, handled } = this.mail;
    const isSentHere = ({ draft }: Outgoing): boolean => draft.id === id && this.staysHere(draft);
    if (!outgoing.some(isSentHere)) this.receiptsDue.set(id, outcome);
    this.offered = this.offered.filter((message) => message.id !== id);
    this.lent = this.lent.filter((message) => message.id !== id);
    this.mail = {
      outgoing: outgoing.map((sent) => (isSentHere(sent) ? { ...sent, state: outcome } : sent)),
      waiting: this.mail.waiting.filter((message) => message.id !== id),
      handled: [...handled.filter((old) => old.id !== id), { id, outcome }].slice(-HANDLED_KEPT),
    };
    this.commit({});
    // Until the relay hears, another machine may deliver a message to a branch as well.
    this.settle();
  }

  /** What the relay says of a message that this machine sent. */
  record(id: string, state: MessageState | 'refused', reason?: string): void {
    const { outgoing } = this.mail;
    const sent = outgoing.find(({ draft }) => draft.id === id);
    if (!sent || !isOpen(sent) || sent.state === state) return;
    this.commit({ outgoing: outgoing.with(outgoing.indexOf(sent), { ...sent, state, reason }) });
  }

  disconnected(): void {
    this.posted.clear();
    this.offered = [];
    this.lent = [];
  }

  /** Sends the relay whatever it has not acknowledged on this connection. */
  settle(): void {
    const { uplink } = this.parts;
    if (!uplink?.connected) return;
    for (const sent of this.mail.outgoing.filter(isOpen)) void this.post(sent);
    for (const [id, state] of this.receiptsDue) {
      this.receiptsDue.delete(id);
      uplink.request({ op: 'receipt', id, state }).catch((error: unknown) => {
        if (error instanceof Unsettled) this.receiptsDue.set(id, state);
      });
    }
  }

  expire(): void {
    const isStale = ({ sentAt }: { sentAt: number }): boolean =>
      this.parts.now() - sentAt > TIMING.messageKept;
    this.lent = this.lent.filter((message) => !isStale(message));
    if (this.mail.waiting.some(isStale)) {
      this.commit({ waiting: this.mail.waiting.filter((message) => !isStale(message)) });
    }
    for (const { draft } of this.mail.outgoing.filter(isStale)) this.record(draft.id, 'expired');
  }

  private answerIfHandled(message: Message): boolean {
    const handled = this.mail.handled.find(({ id }) => id === message.id);
    if (handled) this.receiptsDue.set(handled.id, handled.outcome);
    return handled !== undefined;
  }

  private staysHere(draft: MessageDraft): boolean {
    return draft.to.machine === this.parts.self.machine;
  }

  private checkLimits(now: number): void {
    const recent = this.mail.outgoing.filter(({ sentAt }) => Math.abs(now - sentAt) < MINUTE);
    if (recent.length >= LIMITS.messagesPerMinute) {
      const message = `This machine has sent ${LIMITS.messagesPerMinute} messages in a minute, which is the limit.`;
      throw new RuniError(message, 'Wait a minute, or say it in one message.');
    }
    if (this.mail.outgoing.filter(isOpen).length >= LIMITS.waitingMessagesPerMember) {
      const message = `${LIMITS.waitingMessagesPerMember} of your messages have not arrived yet, which is the limit.`;
      throw new RuniError(message, 'Wait until they arrive or expire. See them with: runi sent');
    }
  }

  private async post({ draft }: Outgoing): Promise<void> {
    const { uplink } = this.parts;
    if (!uplink?.connected || this.staysHere(draft) || this.posted.has(draft.id)) return;
    this.posted.add(draft.id);
    const [state, reason] = await uplink.request({ op: 'send', message: draft }).then(
      (result) => [result.state] as const,
      (error: unknown) =>
        error instanceof Unsettled ? [] : (['refused', messageOf(error)] as const),
    );
    try {
      if (state) this.record(draft.id, state, reason);
      if (state !== 'waiting') this.posted.delete(draft.id);
    } catch {
      // The disk refused the new state. Posting again is harmless, and brings the state again.
      this.posted.delete(draft.id);
    }
  }

  private commit(changes: Partial<Mail>): void {
    const mail = { ...this.mail, ...changes };
    this.parts.slot.write(mail);
    this.mail = mail;
    this.parts.changed();
  }
}
