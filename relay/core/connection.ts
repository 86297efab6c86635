import { RuniError } from '../../shared/errors.js';
import { LIMITS } from '../../shared/limits.js';
import { CLOSE_FATAL, type DaemonFrame, type RelayFrame } from '../../shared/protocol.js';
import { inert } from '../../shared/text.js';
import { shortAge, TIMING } from '../../shared/timing.js';
import { Fatal, revoked, TryLater } from '../errors.js';
import { RELAY_LIMITS } from '../limits.js';
import { unknownInvite } from '../rules/invites.js';
import type { Caller } from '../rules/workspace.js';
import type { Client } from './attendance.js';
import type { Context, Link } from './context.js';
import { decode, type Incoming, oversized } from './decode.js';
import { encode } from './encode.js';
import { Inbox } from './inbox.js';
import type { Room } from './room.js';
import { SeenIds } from './seen-ids.js';

const CLOSE = { done: 1000, brokenRule: 1008, tryLater: 1013 };
const EXPLANATION_LENGTH = 500;

interface Host {
  /** The workspace that an invite code or a token is for, if it exists. */
  roomFor(secret: string): Promise<Room | undefined>;
  /** The connection has sent its first frame. */
  spoke(connection: Connection): void;
  ended(connection: Connection): void;
}

type State =
  { phase: 'stranger' } | { phase: 'signed-in'; room: Room; caller: Caller } | { phase: 'ended' };

/** One daemon's connection: its sign-in, the order of its frames, and its end. */
export class Connection implements Client {
  private state: State = { phase: 'stranger' };
  private readonly inbox: Inbox;
  private readonly requestIds = new SeenIds();
  private readonly openedAt: number;
  private heardAt: number;
  private presenceCounter: number | undefined;
  /** A request in flight is answered even if it revokes its own machine. */
  private inFlight: { revocation?: Fatal } | undefined;
  /** The greeting is as large as the team's work, and does not count as falling behind. */
  private greetingBytes = 0;

  constructor(
    private readonly context: Context,
    private readonly host: Host,
    private readonly link: Link,
  ) {
    this.openedAt = context.now();
    this.heardAt = this.openedAt;
    this.inbox = new Inbox(context, link, (text) => this.handle(text));
  }

  get isSignedIn(): boolean {
    return this.state.phase === 'signed-in';
  }

  get isOpen(): boolean {
    return this.state.phase !== 'ended';
  }

  /** A frame arrived on the link. */
  receive(text: string): void {
    if (!this.isOpen) return;
    this.context.counters.framesReceived++;
    this.heardAt = this.context.now();
    if (!this.isSignedIn) this.host.spoke(this);
    this.inbox.push(text);
  }

  /** The link closed. */
  closed(): void {
    this.inbox.finish(() => this.end());
  }

  tick(now: number): void {
    if (!this.inbox.isIdle) this.heardAt = now;
    this.inbox.refill(now);
    if (this.greetingBytes > 0 && this.link.buffered() === 0) this.greetingBytes = 0;
    if (!this.isSignedIn && now - this.openedAt >= TIMING.hello) {
      this.refuse(new TryLater(`The connection did not sign in within ${shortAge(TIMING.hello)}.`));
    } else if (now - this.heardAt >= TIMING.offlineAfter) {
      this.refuse(new TryLater(`The relay heard nothing for ${shortAge(TIMING.offlineAfter)}.`));
    }
  }

  send(frames: Buffer[]): void {
    if (!this.isOpen) return;
    if (this.link.buffered() <= RELAY_LIMITS.unreadBytes + this.greetingBytes) {
      this.write(frames);
      return;
    }
    this.context.counters.slowReaders++;
    this.refuse(new TryLater('This machine reads too slowly, so it has to connect afresh.'));
  }

  charge(milliseconds: number): void {
    this.inbox.charge(Math.max(0, milliseconds) * RELAY_LIMITS.framesPerMillisecond);
  }

  refuse(reason: RuniError): void {
    if (!this.isOpen) return;
    if (this.inFlight && reason instanceof Fatal) {
      this.inFlight.revocation = reason;
      return;
    }
    const caller = this.state.phase === 'signed-in' ? this.state.caller : {};
    const level = reason instanceof TryLater ? 'debug' : 'warn';
    const details = { ...caller, address: this.link.address, reason: reason.message };
    this.context.log?.[level](details, 'refused a connection');
    this.context.counters.refusals++;
    this.write(encode({ type: 'refused', ...explain(reason) }));
    this.close(closeCodeOf(reason));
  }

  private write(frames: Buffer[]): void {
    for (const frame of frames) {
      this.context.counters.framesSent++;
      this.context.counters.bytesSent += frame.length;
      this.link.send(frame);
    }
  }

  private reply(frame: RelayFrame): void {
    this.send(encode(frame));
  }

  private close(code: number): void {
    this.end();
    this.link.close(code);
  }

  private end(): void {
    const { state } = this;
    this.state = { phase: 'ended' };
    this.inbox.discard();
    this.host.ended(this);
    if (state.phase === 'signed-in') state.room.depart(state.caller.machine, this);
  }

  private async handle(text: string): Promise<void> {
    try {
      const limit = this.isSignedIn ? LIMITS.frameBytes : RELAY_LIMITS.strangerFrameBytes;
      if (Buffer.byteLength(text) > limit) throw oversized(limit);
      const frame = decode(text);
      // A relay that was suspended must not answer as if it had been there all along.
      if (this.state.phase === 'signed-in') this.state.room.checkLease();
      if (this.state.phase === 'stranger') await this.signIn(frame);
      else if (this.state.phase === 'signed-in') {
        await this.serve(this.state.room, this.state.caller, frame);
      }
    } catch (error) {
      this.refuse(this.explainable(error));
    }
  }

  private async signIn(frame: Incoming): Promise<void> {
    if (frame.type === 'hello') {
      const room = await this.host.roomFor(frame.token);
      if (!room) throw revoked();
      await room.signIn(frame, this, (caller, greeting) => {
        this.state = { phase: 'signed-in', room, caller };
        this.write(greeting);
        this.greetingBytes = this.link.buffered();
      });
    } else if (frame.type === 'join') {
      const room = await this.host.roomFor(frame.code);
      if (!room) throw unknownInvite();
      this.reply({ type: 'joined', ...(await room.join(frame.code, frame.machine)) });
      if (this.isOpen) this.close(CLOSE.done);
    } else {
      throw new RuniError('The first frame of a connection must be hello or join.');
    }
  }

  private async serve(room: Room, caller: Caller, frame: Incoming): Promise<void> {
    switch (frame.type) {
      case 'ping':
        return this.reply({ type: 'pong', now: this.context.now() });
      case 'presence':
        if (this.isNextPresence(frame)) await room.publish(caller, frame.update);
        return;
      case 'request':
        if (this.requestIds.add(frame.id)) await this.answer(room, caller, frame);
        return;
      case 'direct':
        return room.passDirect(caller.machine, frame.machine, frame.body);
      case 'unreadable':
        if (this.requestIds.add(frame.id)) this.fail(frame.id, frame.error);
        return;
      case 'hello':
      case 'join':
        return;
    }
  }

  private isNextPresence({ counter, update }: DaemonFrame & { type: 'presence' }): boolean {
    const last = this.presenceCounter;
    if (last !== undefined && counter <= last) return false;
    if (last === undefined ? !update.full : counter !== last + 1) {
      throw new RuniError(`The relay missed a presence update before number ${counter}.`);
    }
    this.presenceCounter = counter;
    return true;
  }

  private async answer(
    room: Room,
    caller: Caller,
    { id, request }: DaemonFrame & { type: 'request' },
  ): Promise<void> {
    this.inFlight = {};
    try {
      this.reply({ type: 'result', id, result: await room.decide(caller, this, request) });
    } catch (error) {
      this.fail(id, this.explainable(error));
    }
    const { revocation } = this.inFlight;
    this.inFlight = undefined;
    if (revocation) this.refuse(revocation);
  }

  private fail(id: number, error: RuniError): void {
    this.context.counters.requestsFailed++;
    this.reply({ type: 'failed', id, ...explain(error), retry: error instanceof TryLater });
  }

  private explainable(error: unknown): RuniError {
    if (error instanceof RuniError) return error;
    this.context.log?.error({ err: error }, 'failed to handle a frame');
    return new TryLater('The relay had an internal error.', 'Its log has the cause.');
  }
}

function explain({ message, fix }: RuniError): { message: string; fix: string | undefined } {
  return { message: inert(message, EXPLANATION_LENGTH), fix };
}

function closeCodeOf(reason: RuniError): number {
  if (reason instanceof Fatal) return CLOSE_FATAL;
  return reason instanceof TryLater ? CLOSE.tryLater : CLOSE.brokenRule;
}
