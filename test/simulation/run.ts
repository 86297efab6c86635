/** One seeded run: random work and random faults, then healing, with the promises checked throughout. */
import assert from 'node:assert/strict';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { enrol } from '../../daemon/team/enrol.js';
import { Relay } from '../../relay/core/relay.js';
import { createInvite } from '../../relay/invite.js';
import { SqliteStore } from '../../relay/store/sqlite.js';
import type { Bus, Store } from '../../relay/store/store.js';
import { RuniError } from '../../shared/errors.js';
import { analyzePathOverlap } from '../../shared/patterns/overlap.js';
import { DAY, HOUR, SECOND } from '../../shared/timing.js';
import { Chance } from './chance.js';
import { REPOSITORY, SimulatedMachine } from './machine.js';
import { Network } from './network.js';

const STEPS = 150;
const MEMBERS = ['ana', 'ana', 'bo', 'cy'];
const PATHS = ['a', 'b', 'c', 'd', 'e', 'f'].map((name) => `lib/${name}.ts`);
const PATTERNS = ['src/*/foo.ts', 'src/bar/*.ts', 'src/bar', 'src/baz/**', 'docs', 'docs/*.md'];

export interface Tally {
  claimsGranted: number;
  claimsRefused: number;
  claimsLost: number;
  messages: number;
  withdrawals: number;
}

interface Server {
  relay: Relay;
  bus: Bus | undefined;
  isAlive: boolean;
}

export class Simulation {
  readonly tally: Tally = {
    claimsGranted: 0,
    claimsRefused: 0,
    claimsLost: 0,
    messages: 0,
    withdrawals: 0,
  };
  private time = Date.UTC(2026, 0, 1);
  private readonly chance: Chance;
  private readonly network: Network;
  private readonly store = new SqliteStore(':memory:');
  private readonly servers: Server[] = [];
  private readonly machines: SimulatedMachine[] = [];
  /** Message ids, with the member that each is for. */
  private readonly accepted = new Map<string, string>();
  private readonly movable = new Set<string>();
  private sleepers: { until: number; wake(): void }[] = [];
  private readonly relayCount: number;

  constructor(seed: number) {
    this.chance = new Chance(seed);
    this.network = new Network(this.chance);
    this.relayCount = 1 + (seed % 2);
  }

  async run(): Promise<Tally> {
    await this.foundTeam();
    this.network.faulty = true;
    for (let step = 0; step < STEPS; step++) {
      if (this.chance.happens(0.2)) await this.fault();
      else this.work(this.chance.pick(this.machines));
      await this.flow(1 + this.chance.below(3));
      if (this.chance.happens(0.3)) await this.pass(1);
    }
    await this.heal();
    this.checkAgreement();
    await this.store.close();
    this.tally.claimsLost = this.machines.reduce((sum, { claimsLost }) => sum + claimsLost, 0);
    return this.tally;
  }

  private readonly now = (): number => this.time;

  private startRelay(): Server {
    // What a killed process had not written by then is never written.
    const store: Store = {
      read: (workspace, since) => this.store.read(workspace, since),
      commit: (workspace, commit) =>
        server.isAlive ? this.store.commit(workspace, commit) : new Promise(() => {}),
      workspaces: () => this.store.workspaces(),
      check: () => this.store.check(),
      close: async () => {},
    };
    const bus = this.relayCount > 1 ? this.network.bus() : undefined;
    const relay = new Relay({ store, bus, now: this.now, random: this.chance.hex });
    const server = { relay, bus, isAlive: true };
    return server;
  }

  private async foundTeam(): Promise<void> {
    const { chance, network, store, now } = this;
    network.faulty = false;
    while (this.servers.length < this.relayCount) this.servers.push(this.startRelay());
    const dial = (machine, events, onSend) =>
      network.dial(machine, chance.pick(this.servers).relay, events, onSend);
    for (const member of MEMBERS) {
      const terms = { member, admin: false, reusable: false, ttl: DAY };
      const code = await createInvite({ store, now, random: chance.hex }, 'acme', terms);
      const joining = enrol(
        (_url, events) => dial('new', events, () => {}),
        { url: '', code },
        'laptop',
      );
      await this.flow(20);
      this.machines.push(new SimulatedMachine(await joining, { now, chance, dial }));
    }
    await this.pass(2);
    const tracking = this.machines[0].workspace.uplink.request({
      op: 'track',
      repository: REPOSITORY,
    });
    await this.pass(2);
    await tracking;
    for (const machine of this.machines) this.startSession(machine);
  }

  private startSession(machine: SimulatedMachine): string {
    const id = this.chance.hex(4);
    machine.sessions.set(id, { files: new Set(), ended: false });
    machine.publish();
    return id;
  }

  private work(machine: SimulatedMachine): void {
    const { chance } = this;
    const live = [...machine.sessions].filter(([, { ended }]) => !ended).map(([id]) => id);
    const id =
      live.length === 0 || (live.length < 3 && chance.happens(0.1))
        ? this.startSession(machine)
        : chance.pick(live);
    const session = machine.sessions.get(id);
    const { claims } = machine.workspace;
    const edit = () => session.files.add(chance.pick(PATHS));
    const claim = () => void this.claim(machine, id);
    chance.pick([
      edit,
      edit,
      claim,
      claim,
      () => session.files.delete(chance.pick(PATHS)),
      () => claims.release((own) => own.session === id),
      () => this.send(machine, id),
      () => machine.prompt(chance.happens(0.8)),
      () => this.occasionalWork(machine, id),
    ])();
    machine.publish();
  }

  private occasionalWork(machine: SimulatedMachine, id: string): void {
    const { chance } = this;
    const kind = chance.below(3);
    if (kind === 0) {
      const path = chance.pick(PATHS);
      machine.ignored.add(path);
      if (machine.sessions.get(id).files.has(path)) this.tally.withdrawals++;
    } else if (kind === 1) {
      machine.paused = !machine.paused;
    } else {
      machine.workspace.claims.release((own) => own.session === id);
      if (chance.happens(0.5)) machine.sessions.delete(id);
      else machine.sessions.get(id).ended = true;
    }
  }

  private async claim(machine: SimulatedMachine, session: string): Promise<void> {
    const patterns = new Set([this.chance.pick(PATTERNS), this.chance.pick(PATTERNS)]);
    const drafts = [...patterns].map((pattern) => ({
      id: this.chance.hex(8),
      repository: REPOSITORY.id,
      session,
      holder: session,
      pattern,
      expiresAt: machine.now() + HOUR,
    }));
    const patience = () =>
      new Promise<void>((wake) => this.sleepers.push({ until: this.time + 5 * SECOND, wake }));
    const { conflicts } = await machine.workspace.claims.claim(drafts, patience);
    this.tally[conflicts.length === 0 ? 'claimsGranted' : 'claimsRefused']++;
  }

  private send(machine: SimulatedMachine, fromSession: string): void {
    const recipient = this.chance.pick(this.machines);
    const { member } = recipient;
    const to = this.chance.happens(0.5) ? { member } : { member, machine: recipient.id };
    const id = this.chance.hex(8);
    try {
      void machine.workspace.mailbox.send({ id, to, fromSession, text: 'hello' });
    } catch (error) {
      if (error instanceof RuniError) return;
      throw error;
    }
    this.accepted.set(id, member);
    if (!to.machine) this.movable.add(id);
    this.tally.messages++;
  }

  private async fault(): Promise<void> {
    const { chance, network } = this;
    const machine = chance.pick(this.machines);
    await chance.pick([
      () => network.reset(machine.id),
      () => network.partitioned.add(machine.id),
      () => network.partitioned.delete(machine.id),
      () => network.partitioned.clear(),
      () => {
        network.reset(machine.id);
        machine.boot();
      },
      () => {
        const index = chance.below(this.servers.length);
        const server = this.servers[index];
        server.isAlive = false;
        network.kill(server.relay, server.bus);
        this.servers[index] = this.startRelay();
      },
      () => this.pass(chance.below(chance.happens(0.3) ? 90 : 10)),
    ])();
  }

  private async flow(rounds: number): Promise<void> {
    for (let round = 0; round < rounds; round++) {
      const moved = this.network.flow();
      await nextTurn();
      this.checkPromises();
      if (!moved) return;
    }
  }

  private async pass(seconds: number): Promise<void> {
    for (let second = 0; second < seconds; second++) {
      this.time += SECOND;
      for (const { until, wake } of this.sleepers) if (until <= this.time) wake();
      this.sleepers = this.sleepers.filter(({ until }) => until > this.time);
      for (const { workspace } of this.machines) workspace.tick();
      for (const { relay } of this.servers) void relay.tick();
      await nextTurn();
      await this.flow(this.network.faulty ? 3 : 20);
    }
  }

  private async heal(): Promise<void> {
    this.network.faulty = false;
    this.network.partitioned.clear();
    for (const machine of this.machines) {
      machine.paused = false;
      this.startSession(machine);
    }
    await this.pass(100);
    for (const machine of this.machines) machine.prompt(true);
    await this.pass(5);
  }

  private confirmedClaims() {
    return this.machines.flatMap(({ workspace: { claims } }) =>
      claims.granted.filter(({ id }) => claims.isConfirmed(id)),
    );
  }

  private checkPromises(): void {
    const confirmed = this.confirmedClaims();
    for (const [index, a] of confirmed.entries()) {
      for (const b of confirmed.slice(index + 1)) {
        const clash = a.session !== b.session && analyzePathOverlap(a.pattern, b.pattern).overlap;
        assert(!clash, `${a.pattern} and ${b.pattern} are both confirmed`);
      }
    }
    // One for a member moves on from a machine that goes away, whose receipt may have been lost.
    const told = this.machines.flatMap((machine) =>
      machine.told.map((id) => (this.movable.has(id) ? `${machine.id} ${id}` : id)),
    );
    assert.equal(new Set(told).size, told.length, 'a message was told twice');
    for (const { leaks } of this.machines)
      assert.equal(leaks.length, 0, `an ignored path was sent: ${leaks[0]}`);
  }

  private checkAgreement(): void {
    const truth = this.machines.flatMap((machine) =>
      [...machine.sessions].map(
        ([id, { ended }]) => `${machine.id}/${id} ${ended} ${machine.visibleFiles(id)}`,
      ),
    );
    const claims = this.confirmedClaims().map(({ id }) => id);
    for (const { workspace } of this.machines) {
      const seen = workspace.roster
        .inRepository(REPOSITORY.id)
        .map(
          ({ key, info, files }) =>
            `${key} ${info.state === 'unmerged'} ${[...files.keys()].sort()}`,
        );
      assert.deepEqual(seen.sort(), truth.sort(), 'a roster differs from the truth');
      const known = [...workspace.claims.granted, ...workspace.replica.claims.values()];
      assert.deepEqual(known.map(({ id }) => id).sort(), claims.sort(), 'claims are unsettled');
      const unsettled = workspace.mailbox.outgoing.filter(({ state }) => state !== 'delivered');
      assert.deepEqual(unsettled, [], 'a sender has not heard of a delivery');
    }
    const told = new Map(
      this.machines.flatMap(({ told, member }) => told.map((id) => [id, member] as const)),
    );
    assert.deepEqual(told, this.accepted, 'an accepted message was lost');
  }
}
