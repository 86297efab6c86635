/** Keeps one connection to a relay alive. It has no timer: its owner calls `tick`. */

import { VERSION } from '../../shared/node/install.js';
import {
  CLOSE_FATAL,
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
import { Outage, type Pause } from './outage.js';
import { Requests, relayWords, Unsettled } from './requests.js';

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
  | ({ name: 'waiting'; since: number } & Pause)
  | { name: 'dialling' | 'syncing' | 'connected'; link: Link; since: number }
  | { name: 'closed' };

/** Past this, the offset that this machine's times were sent with is too wrong to keep. */
const CLOCK_JUMP = 20 * SECOND;

export type Credentials = RelayAddress & { token: string; host?: Host };

export class Uplink {
  /** The relay's clock minus this machine's. */
  offset = 0;
  roundTrip: number | undefined;
  heardAt = 0;
  private readonly outage: Outage;
  /** The profile that the relay has, as JSON. */
  private described = '';
  private state: State;
  private readonly requests = new Requests();
  private pingedAt = 0;
  private refusal: Problem | undefined;

  constructor(
    private readonly relay: Credentials,
    private readonly around: Surroundings,
    private readonly events: UplinkEvents,
  ) {
    this.outage = new Outage(relay.url, relay.host);
    this.outage.since = around.now();
    this.state = { name: 'waiting', since: around.now(), delay: 0, least: 0 };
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
    return this.outage.problem;
  }

  get refused(): boolean {
    return this.outage.refused;
  }

  /** Its token may be another machine's too. */
  get hasMoved(): boolean {
    return this.outage.host?.moved ?? false;
  }

  /** Whether the relay has been out of reach for long enough to tell sessions so. */
  get lostSight(): boolean {
    if (this.refused) return true;
    return this.elapsed(this.outage.since ?? this.around.now()) >= TIMING.lostSightAfter;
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
    if (state.name === 'waiting' && this.elapsed(state.since) >= state.least) this.dial();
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
      const id = this.requests.add({ op: request.op, resolve, reject });
      this.send({ type: 'request', id, request });
    });
  }

  /** Sends the profile again, if it has changed. */
  describe(): void {
    if (!this.connected) return;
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
    return { version: VERSION, ...this.around.habits?.() };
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
        this.send(hello(this.relay.token, { profile, host: this.outage.host }));
      },
      received: (text) => {
        if (isCurrent()) this.receive(text, link);
      },
      closed: (code, cause, fix) => {
        if (isCurrent()) this.wait(this.afterClose(code, cause, fix));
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
        this.outage.refused = false;
        this.roundTrip = now - this.pingedAt;
        this.state = { name: 'syncing', link, since: now };
        break;
      case 'synced':
        if (this.state.name !== 'syncing') return;
        this.state = { name: 'connected', link, since: now };
        this.outage.end();
        break;
      case 'pong':
        this.roundTrip = now - this.pingedAt;
        this.outage.forgetFailures();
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

  private afterClose(code: number, cause?: string, fix?: string): Pause {
    const { outage, refusal, around } = this;
    if (code === CLOSE_FATAL) return outage.afterRefusal(refusal);
    if (refusal?.message === REPLACED) return outage.afterDisplacement(around.now());
    const why = refusal?.message ?? cause ?? 'it closed the connection';
    return outage.afterFailure(around.random(), why, fix);
  }

  private retry(cause: string): void {
    this.wait(this.outage.afterFailure(this.around.random(), cause));
  }

  private wait(pause: Pause): void {
    this.leave({ name: 'waiting', since: this.around.now(), ...pause });
  }

  private leave(next: State): void {
    const { state, welcomed } = this;
    this.state = next;
    this.outage.since ??= this.around.now();
    if ('link' in state) state.link.close();
    this.requests.abandon(this.unreachable());
    if (welcomed || this.refused) this.events.lost();
  }
}
