/** Keeps one connection to a relay alive. It has no timer: its owner calls `tick`. */

import {
  can,
  capabilitiesOf,
  FIRST_RELEASE,
  type Peer,
  requireOfRelay,
} from '../../shared/capabilities.js';
import { VERSION } from '../../shared/node/install.js';
import {
  CLOSE_FATAL,
  COPIED,
  capabilityFor,
  type DaemonFrame,
  type Host,
  hello,
  type Profile,
  REPLACED,
  type RelayRequest,
  type RelayResult,
} from '../../shared/protocol.js';
import { type ReadFrame, readFrame } from '../../shared/read-frame.js';
import type { Problem } from '../../shared/status.js';
import { SECOND, TIMING } from '../../shared/timing.js';
import { type Dial, type Link, type RelayAddress, silenceOf } from '../platform/link.js';
import type { Sendable } from './gate.js';
import { Requests, relayWords, Unsettled } from './requests.js';
import { TokenSharing } from './token-sharing.js';

export interface Surroundings {
  dial: Dial;
  now(): number;
  /** In [0, 1), for jitter. */
  random(): number;
  /** What teammates see of this machine, beside its version. */
  habits?(): Pick<Profile, 'mode' | 'hooksFired'>;
}

export interface UplinkEvents {
  frame(frame: ReadFrame): void;
  /** A connection that had been welcomed is over, or the relay has refused this machine. */
  lost(): void;
}

type State =
  | { name: 'waiting'; since: number; delay: number }
  | { name: 'dialling' | 'syncing' | 'connected'; link: Link; since: number }
  | { name: 'closed' };

/** Past this, the offset that this machine's times were sent with is too wrong to keep. */
const CLOCK_JUMP = 20 * SECOND;

export type Credentials = RelayAddress & { token: string; host?: Host };

export class Uplink {
  /** The relay's clock minus this machine's. */
  offset = 0;
  roundTrip: number | undefined;
  /** What the relay said of itself when it last welcomed this machine. */
  peer: Peer = FIRST_RELEASE;
  /** The relay's last word was a refusal, as of a revoked token. Only a welcome ends that. */
  refused = false;
  readonly tokenSharing: TokenSharing;
  /** The profile that the relay has, as JSON. */
  private described = '';
  private problem: Problem | undefined;
  private state: State;
  private readonly requests = new Requests();
  private failures = 0;
  private heardAt = 0;
  private pingedAt = 0;
  private outOfReachSince: number | undefined;
  private refusal: Problem | undefined;

  constructor(
    private readonly relay: Credentials,
    private readonly around: Surroundings,
    private readonly events: UplinkEvents,
  ) {
    this.tokenSharing = new TokenSharing(relay.host);
    this.outOfReachSince = around.now();
    this.state = { name: 'waiting', since: around.now(), delay: 0 };
  }

  get connected(): boolean {
    return this.state.name === 'connected';
  }

  /** Whether frames can be sent, which they can before the relay has told all that it knows. */
  get welcomed(): boolean {
    return this.state.name === 'syncing' || this.connected;
  }

  get closed(): boolean {
    return this.state.name === 'closed';
  }

  get connecting(): boolean {
    return this.state.name === 'dialling' || this.state.name === 'syncing';
  }

  get whyOffline(): Problem {
    return this.problem ?? this.outOfReach('it has not answered yet');
  }

  /** Whether the relay has been out of reach for long enough to tell sessions so. */
  get lostSight(): boolean {
    if (this.refused) return true;
    return this.elapsed(this.outOfReachSince ?? this.around.now()) >= TIMING.lostSightAfter;
  }

  tick(): void {
    const { state } = this;
    if (state.name === 'waiting') {
      if (this.elapsed(state.since) >= state.delay) this.dial();
    } else if (state.name === 'dialling') {
      if (this.elapsed(state.since) >= TIMING.hello) this.retry(silenceOf(state.link));
    } else if (this.welcomed) {
      if (this.elapsed(this.heardAt) >= TIMING.offlineAfter) this.retry('it fell silent');
      else if (this.elapsed(this.pingedAt) >= TIMING.heartbeat) this.ping();
    }
  }

  /** Someone is waiting for an answer, so the next attempt does not wait for its turn. */
  hurry(): void {
    this.tick();
    const { state } = this;
    const pause = this.refused ? TIMING.reconnectMax : TIMING.reconnectMin;
    if (state.name === 'waiting' && this.elapsed(state.since) >= pause) this.dial();
  }

  send(frame: Sendable<DaemonFrame>): void {
    if ('link' in this.state) this.state.link.send(JSON.stringify(frame));
  }

  /** Rejects with `Unsettled` when the connection ends first. */
  request<Request extends Sendable<RelayRequest>>(
    request: Request,
  ): Promise<RelayResult<Request['op']>> {
    if (!this.welcomed) return Promise.reject(this.unreachable());
    return new Promise((resolve, reject) => {
      const needed = capabilityFor(request);
      if (needed) requireOfRelay(this.peer, needed);
      const id = this.requests.add({ op: request.op, resolve, reject });
      this.send({ type: 'request', id, request });
    });
  }

  /** Sends the profile again, if it has changed. */
  describe(): void {
    if (!this.connected || !can(this.peer, 'profiles')) return;
    const { profile } = this;
    if (JSON.stringify(profile) === this.described) return;
    this.described = JSON.stringify(profile);
    this.request({ op: 'describe', profile }).catch(() => {
      this.described = '';
    });
  }

  unreachable(): Unsettled {
    return new Unsettled(this.whyOffline.message, this.whyOffline.fix);
  }

  close(): void {
    this.leave({ name: 'closed' });
  }

  private get profile(): Profile {
    const capabilities = capabilitiesOf('teammate');
    return { version: VERSION, capabilities, ...this.around.habits?.() };
  }

  /** A clock that was set back counts as time passed, so that nothing waits for it to catch up. */
  private elapsed(since: number): number {
    return Math.abs(this.around.now() - since);
  }

  private dial(): void {
    // Events of a link that has been replaced must not touch its successor.
    const isCurrent = (): boolean => 'link' in this.state && this.state.link === link;
    const link: Link = this.around.dial(this.relay, {
      opened: () => {
        if (!isCurrent()) return;
        this.pingedAt = this.around.now();
        const { profile } = this;
        this.described = JSON.stringify(profile);
        this.send(hello(this.relay.token, { profile, host: this.tokenSharing.host }));
      },
      received: (text) => {
        if (isCurrent()) this.receive(text, link);
      },
      closed: (code, cause, fix) => {
        if (!isCurrent()) return;
        if (code === CLOSE_FATAL) this.retrySlowly();
        else if (this.refusal?.message === REPLACED) this.displaced();
        else this.retry(this.refusal?.message ?? cause ?? 'it closed the connection', fix);
      },
    });
    this.refusal = undefined;
    this.state = { name: 'dialling', link, since: this.around.now() };
  }

  private receive(text: string, link: Link): void {
    const frame = readFrame(text);
    const now = this.around.now();
    // What waited in the socket while this machine slept is too old to prove that the link is up.
    if (this.welcomed && this.elapsed(this.heardAt) >= TIMING.offlineAfter) {
      this.retry('it fell silent');
      return;
    }
    this.heardAt = now;
    if (frame === 'unknown') return;
    if (frame === 'malformed') {
      this.retry('it sent a malformed frame');
      return;
    }
    switch (frame.type) {
      case 'welcome':
        if (this.state.name !== 'dialling') return;
        this.offset = frame.now - now;
        this.peer = frame.relay ?? FIRST_RELEASE;
        this.refused = false;
        this.roundTrip = now - this.pingedAt;
        this.state = { name: 'syncing', link, since: now };
        break;
      case 'synced':
        if (this.state.name !== 'syncing') return;
        this.state = { name: 'connected', link, since: now };
        this.problem = undefined;
        this.outOfReachSince = undefined;
        break;
      case 'pong':
        this.roundTrip = now - this.pingedAt;
        this.failures = 0;
        if (Math.abs(frame.now - now - this.offset) > CLOCK_JUMP) this.retry('a clock was set');
        return;
      case 'result':
      case 'failed':
        this.requests.settle(frame);
        return;
      case 'refused':
        this.refusal = { message: relayWords(frame.message), fix: relayWords(frame.fix ?? '') };
        return;
    }
    if (this.welcomed) this.events.frame(frame);
  }

  private ping(): void {
    this.pingedAt = this.around.now();
    this.send({ type: 'ping' });
    this.describe();
  }

  private outOfReach(cause: string, fix?: string): Problem {
    return {
      message: `The relay at ${this.relay.url} is out of reach: ${cause}`.replace(/\.?$/, '.'),
      fix: fix ?? 'Check the network and that the relay runs. Runi reconnects by itself.',
    };
  }

  private retry(cause: string, fix?: string): void {
    this.problem = this.outOfReach(cause, fix);
    const longest = Math.min(TIMING.reconnectMax, TIMING.reconnectMin * 2 ** ++this.failures);
    const delay = longest * (0.5 + this.around.random() / 2);
    this.leave({ name: 'waiting', since: this.around.now(), delay });
  }

  private displaced(): void {
    this.tokenSharing.displaced(this.around.now());
    if (!this.tokenSharing.givesWay) {
      this.retry(REPLACED);
      return;
    }
    this.refusal = COPIED;
    this.retrySlowly();
    // An older relay would let the next attempt displace the original again.
    if (!can(this.peer, 'profiles')) this.close();
  }

  /** A relay can be upgraded, or restored from a backup, and nobody would restart every daemon. */
  private retrySlowly(): void {
    this.problem = {
      message: this.refusal?.message ?? 'The relay refused this machine.',
      fix: this.refusal?.fix || 'Ask an admin for a new invite, then run: runi join LINK',
    };
    this.refused = true;
    this.leave({ name: 'waiting', since: this.around.now(), delay: TIMING.reconnectRefused });
  }

  private leave(next: State): void {
    const { state, welcomed } = this;
    this.state = next;
    this.outOfReachSince ??= this.around.now();
    if ('link' in state) state.link.close();
    this.requests.abandon(this.unreachable());
    if (welcomed || this.refused) this.events.lost();
  }
}
