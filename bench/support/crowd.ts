/** Scripted teammates: WebSocket clients that speak the protocol to a real relay, with no daemons. */
import { createHash } from 'node:crypto';
import { on, once } from 'node:events';
import { WebSocket } from 'ws';
import { parseInviteLink } from '../../shared/invite-link.js';
import { LIMITS } from '../../shared/limits.js';
import type { Call } from '../../shared/local-api.js';
import type { HeldFile, HolderPatch } from '../../shared/presence.js';
import {
  type ClaimDraft,
  type DaemonFrame,
  PROTOCOL_VERSION,
  type RelayFrame,
  type RelayRequest,
} from '../../shared/protocol.js';
import { HOUR, TIMING } from '../../shared/timing.js';

const SESSIONS_PER_MACHINE = 10;
const AGENTS = ['claude', 'codex', 'gemini', 'copilot', 'opencode'];

export interface CrowdPlan {
  /** The daemon of the workspace's admin, which makes the invites. */
  admin: Call;
  /** The id of a repository that the workspace tracks. */
  repository: string;
  sessions: number;
  filesPerSession: number;
  /** Of `claimed/N` for each N below this, spread over the sessions. */
  claims?: number;
  /** By default no two sessions hold one file. */
  pathOf?: (session: number, file: number) => string;
}

export interface Crowd {
  close(): void;
}

class ScriptedMachine {
  private requests = 0;

  private constructor(private readonly socket: WebSocket) {
    const beat = setInterval((): void => this.send({ type: 'ping' }), TIMING.heartbeat);
    socket.on('close', (): void => clearInterval(beat));
  }

  static async join(link: string): Promise<ScriptedMachine> {
    const { url, code } = parseInviteLink(link);
    const protocol = PROTOCOL_VERSION;
    const guest = await ScriptedMachine.connect(url);
    const { token } = await guest.ask(
      { type: 'join', protocol, code, machine: 'laptop' },
      'joined',
    );
    const machine = await ScriptedMachine.connect(url);
    await machine.ask({ type: 'hello', protocol, token }, 'synced');
    return machine;
  }

  private static async connect(url: string): Promise<ScriptedMachine> {
    const socket = new WebSocket(url);
    await once(socket, 'open');
    return new ScriptedMachine(socket);
  }

  send(frame: DaemonFrame): void {
    this.socket.send(JSON.stringify(frame));
  }

  async request(request: RelayRequest): Promise<void> {
    await this.ask({ type: 'request', id: ++this.requests, request }, 'result');
  }

  close(): void {
    this.socket.terminate();
  }

  private async ask<Type extends RelayFrame['type']>(
    frame: DaemonFrame,
    answer: Type,
  ): Promise<Extract<RelayFrame, { type: Type }>> {
    const messages = on(this.socket, 'message', { close: ['close'] } as object);
    this.send(frame);
    for await (const [data] of messages) {
      const received = JSON.parse(String(data));
      if (received.type === answer) return received;
      if (received.type === 'refused' || received.type === 'failed') {
        throw new Error(received.message);
      }
    }
    throw new Error(`The relay closed the connection before "${answer}".`);
  }
}

function range(length: number, from = 0): number[] {
  return Array.from({ length }, (_, index) => from + index);
}

function separatePath(session: number, file: number): string {
  return `packages/part${session}/src/area${file % 10}/file${file}.ts`;
}

function heldFile(path: string, session: number): HeldFile {
  const hash = (text: string): string => createHash('sha1').update(text).digest('hex');
  const digest = hash(`${session} ${path}`).slice(0, 16);
  const line = (session * 7) % 90;
  return {
    path,
    since: Date.now(),
    editedAt: Date.now(),
    change: {
      kind: 'modified',
      baseBlob: hash(path),
      digest,
      hunks: [[line, line + 5, 6, digest]],
      lineCount: 100,
    },
  };
}

function holderOf(session: number, plan: CrowdPlan): HolderPatch {
  const { repository, filesPerSession, pathOf = separatePath } = plan;
  const id = `crowd${session}`;
  return {
    info: {
      id,
      session: id,
      repository,
      checkout: id,
      worktree: `api-${session}`,
      branch: `feature-${session}`,
      agent: AGENTS[session % AGENTS.length] as string,
      state: session % 3 === 0 ? 'idle' : 'working',
      lastActiveAt: Date.now(),
      sharing: { prompts: false, lines: true },
    },
    files: range(filesPerSession).map((file) => heldFile(pathOf(session, file), session)),
    released: [],
  };
}

function claimsOf({ info }: HolderPatch, session: number, plan: CrowdPlan): ClaimDraft[] {
  const { id, repository } = info;
  return range(plan.claims ?? 0)
    .filter((number) => number % plan.sessions === session)
    .map((number) => ({
      id: `claim${number}`,
      repository,
      session: id,
      holder: id,
      pattern: number % 2 === 0 ? `claimed/${number}` : `claimed/${number}/**/*.ts`,
      expiresAt: Date.now() + HOUR,
    }));
}

async function publish(machine: ScriptedMachine, first: number, plan: CrowdPlan): Promise<void> {
  const sessions = range(Math.min(SESSIONS_PER_MACHINE, plan.sessions - first), first);
  const holders = sessions.map((session) => holderOf(session, plan));
  machine.send({ type: 'presence', counter: 0, update: { full: true, holders, gone: [] } });
  for (const [index, holder] of holders.entries()) {
    const claims = claimsOf(holder, first + index, plan);
    while (claims.length > 0) {
      await machine.request({ op: 'claim', claims: claims.splice(0, LIMITS.patternsPerClaim) });
    }
  }
  await machine.request({ op: 'sync' });
}

/** Resolves once the relay has it all. Ask the daemon's `status` to know that it has, too. */
export async function gatherCrowd(plan: CrowdPlan): Promise<Crowd> {
  const machines: ScriptedMachine[] = [];
  for (const number of range(Math.ceil(plan.sessions / SESSIONS_PER_MACHINE))) {
    const { link } = await plan.admin('invite', { member: `dev${number}` });
    machines.push(await ScriptedMachine.join(link));
  }
  for (const [number, machine] of machines.entries()) {
    await publish(machine, number * SESSIONS_PER_MACHINE, plan);
  }
  return {
    close(): void {
      for (const machine of machines) machine.close();
    },
  };
}
