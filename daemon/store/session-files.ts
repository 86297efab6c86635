/** The machine's sessions, each in a file of its own, so that saving one costs only that one. */
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { StoredFile } from '../../shared/node/stored-file.js';
import { MANUAL } from '../../shared/overlaps.js';
import { ensurePlace, newSession, type Session, sessionSchema } from '../model/sessions/session.js';
import { randomId } from '../platform/ids.js';
import type { StateFiles } from '../platform/state-files.js';

const FOLDER = 'sessions';
const ID_LENGTH = 6;

function keyOf(agent: string, agentSession: string): string {
  return `${agent}\0${agentSession}`;
}

export class Sessions {
  /** When it was found that a session's file could not be read. */
  readonly lostOneAt: number | undefined;
  private readonly byId = new Map<string, Session>();
  private readonly byAgent = new Map<string, Session>();
  private readonly urgent = new Set<Session>();
  private readonly stale = new Set<Session>();

  constructor(
    private readonly files: StateFiles,
    private readonly failed: (error: unknown) => void,
  ) {
    const folder = files.pathOf(FOLDER);
    const names = existsSync(folder) ? readdirSync(folder) : [];
    for (const name of names.filter((other) => other.endsWith('.json'))) {
      const file = this.fileOf(name.slice(0, -'.json'.length));
      const session = file.read();
      if (session) {
        this.index(session);
      } else {
        file.setAside();
        this.lostOneAt = Date.now();
      }
    }
  }

  get all(): Session[] {
    return [...this.byId.values()];
  }

  get live(): Session[] {
    return this.all.filter(({ state }) => state !== 'ended');
  }

  get(id: string): Session | undefined {
    return this.byId.get(id);
  }

  find(agent: string, agentSession: string): Session | undefined {
    return this.byAgent.get(keyOf(agent, agentSession));
  }

  create(agent: string, agentSession: string, now: number): Session {
    let id = randomId(ID_LENGTH);
    while (this.byId.has(id)) id = randomId(ID_LENGTH);
    const session = newSession(id, agent, agentSession, now);
    this.index(session);
    this.changed(session);
    return session;
  }

  /** The worktree's session for people and for agents without hooks, made live. */
  manual(root: string, now: number): Session {
    const session = this.find(MANUAL, root) ?? this.create(MANUAL, root, now);
    session.state = 'idle';
    session.lastActiveAt = Math.max(session.lastActiveAt, now);
    ensurePlace(session, root);
    this.changed(session);
    return session;
  }

  /** Lets the session go on under another of its agent's ids. */
  rename(session: Session, agentSession: string): void {
    this.byAgent.delete(keyOf(session.agent, session.agentSession));
    session.agentSession = agentSession;
    this.index(session);
    this.changed(session);
  }

  remove(session: Session): void {
    this.byId.delete(session.id);
    this.byAgent.delete(keyOf(session.agent, session.agentSession));
    this.changed(session);
  }

  /** Saves it as soon as the hook in hand has been answered. */
  changed(session: Session): void {
    if (this.urgent.size === 0) setImmediate(() => this.save(this.urgent));
    this.urgent.add(session);
  }

  /** For a change that a crash may lose, such as the time of the last event. */
  touched(session: Session): void {
    this.stale.add(session);
  }

  saveAll(): void {
    this.save(this.urgent);
    this.save(this.stale);
  }

  private save(which: Set<Session>): void {
    const sessions = [...which];
    which.clear();
    for (const session of sessions) {
      try {
        if (this.byId.get(session.id) === session) this.fileOf(session.id).write(session);
        else this.fileOf(session.id).remove();
        this.stale.delete(session);
      } catch (error) {
        this.stale.add(session);
        this.failed(error);
      }
    }
  }

  private index(session: Session): void {
    this.byId.set(session.id, session);
    this.byAgent.set(keyOf(session.agent, session.agentSession), session);
  }

  private fileOf(id: string): StoredFile<Session> {
    return this.files.open(join(FOLDER, `${id}.json`), { version: 1, schema: sessionSchema });
  }
}
