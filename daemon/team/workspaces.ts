/** The workspaces that this machine has joined, and the one that it forms alone. */

import { rmSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { quote } from 'shlex';
import { z } from 'zod';
import { RuniError, UsageError } from '../../shared/errors.js';
import { LIMITS } from '../../shared/limits.js';
import type { Home } from '../../shared/node/home.js';
import { shortHash } from '../../shared/node/ids.js';
import type { StoredFile, StoredFormat } from '../../shared/node/stored-file.js';
import { nameSchema } from '../../shared/presence.js';
import type { Repository } from '../../shared/protocol.js';
import type { Problem } from '../../shared/status.js';
import { quoted } from '../../shared/text.js';
import type { StateFiles } from '../platform/state-files.js';
import { type Loss, Losses } from './losses.js';
import { NO_MAIL } from './mailbox.js';
import {
  DIRECTORY_FORMAT,
  type Membership,
  storedClaim,
  storedMail,
  storedMembership,
  storedRemoval,
} from './stored.js';
import type { Surroundings } from './uplink.js';
import { type Slot, Workspace, type WorkspaceEvents, type WorkspaceParts } from './workspace.js';

const ALONE = 'here';
const FOLDERS = 'workspaces';

const LOST: Problem = {
  message:
    'This machine has lost its record of the workspaces that it joined, so teammates are unknown.',
  fix: 'Join again with a new invite: runi join LINK. To work alone: runi leave',
};

function plainName(text: string, fallback: string): string {
  const name = text.replace(/[^\p{L}\p{M}\p{N}._@-]+/gu, '-').slice(0, LIMITS.nameLength);
  return nameSchema.safeParse(name).data ?? fallback;
}

export function machineName(): string {
  return plainName(hostname().split('.')[0] ?? '', 'machine');
}

/**
 * Differs for a copy of the home: a copied folder has another inode, and a container or a cloned
 * machine another name. On macOS the name follows the network, and so says nothing.
 */
function fingerprintOf(home: Home, platform: NodeJS.Platform = process.platform): string {
  const inode = statSync(home.root, { bigint: true, throwIfNoEntry: false })?.ino;
  return `${inode} ${platform === 'darwin' ? '' : hostname()}`;
}

function precious<T>(schema: z.ZodType<T>): StoredFormat<T> {
  return { version: 1, schema, precious: true };
}

function folderOf(machine: string): string {
  return join(FOLDERS, `machine-${machine}`);
}

export class Workspaces {
  readonly alone: Workspace;
  readonly losses: Losses;
  /** Files of which neither copy could be read, each with a way to start it afresh. */
  private readonly lostFiles: { what: Loss['what']; replace(): void }[] = [];
  private readonly memberships = new Map<Workspace, Membership>();
  private readonly stored: StoredFile<Membership[]>;
  /** What the workspaces tracked, while the memberships are lost. It is tracked here meanwhile. */
  repositoriesOfLost: Repository[] = [];

  constructor(
    private readonly files: StateFiles,
    private readonly around: Surroundings,
    private readonly events: WorkspaceEvents,
  ) {
    this.losses = new Losses(files);
    const member = plainName(basename(files.home.user), 'me');
    this.alone = this.open({ identity: { workspace: ALONE, member, machine: ALONE, salt: ALONE } });
    const machines = [{ id: ALONE, name: machineName(), lastSeenAt: around.now() }];
    this.alone.replica.setMembers([{ name: member, admin: false, machines }]);

    this.stored = files.open('workspaces.json', precious(z.array(storedMembership)));
    for (const membership of this.stored.read() ?? []) this.enter(membership);
    if (!this.stored.isLost) return;
    this.repositoriesOfLost = files.list(FOLDERS).flatMap((folder) => {
      const path = join(FOLDERS, folder, 'directory.json');
      return files.open(path, DIRECTORY_FORMAT).read()?.repositories ?? [];
    });
  }

  get problems(): Problem[] {
    return this.stored.isLost ? [LOST] : [];
  }

  /** A membership from before hosts were recorded is taken to be at home. */
  recordHost(): void {
    const memberships = [...this.memberships.values()];
    if (memberships.every(({ joinedOn }) => joinedOn)) return;
    for (const membership of memberships) membership.joinedOn ??= this.hostFor(membership);
    this.save(memberships);
  }

  /** For the daemon as it starts. A lost file is replaced only once its loss is on the disk. */
  recordLosses(sessions: string[]): void {
    const lost = this.lostFiles.splice(0);
    if (lost.length === 0) return;
    this.losses.add(lost.map(({ what }) => ({ what, at: this.around.now(), sessions })));
    for (const { replace } of lost) replace();
  }

  /** Gives lost memberships up. */
  acceptLoss(): void {
    this.save([]);
    this.events.repositoriesChanged();
  }

  get joined(): Workspace[] {
    return [...this.memberships.keys()];
  }

  get all(): Workspace[] {
    return [...this.memberships.keys(), this.alone];
  }

  /** The workspace with this name or, without one, the only one there is. */
  choose(name: string | undefined): Workspace {
    const [first, second] = this.joined.filter(
      (workspace) => name === undefined || workspace.name === name || workspace.url === name,
    );
    if (first && !second) return first;
    if (this.joined.length === 0) {
      throw new RuniError('This machine has not joined a workspace.', 'runi join LINK');
    }
    const choices = this.joined.map((workspace) => `${workspace.name} (${workspace.url})`);
    throw new UsageError(
      first
        ? 'This machine is in several workspaces.'
        : `This machine is in no workspace named ${quoted(name ?? '')}.`,
      `Give --workspace the name or the address of one of: ${choices.join(', ')}`,
    );
  }

  /** What `choose` needs to find this one: nothing if it is the only one. */
  choiceOf(workspace: Workspace): string | undefined {
    if (this.joined.length === 1) return undefined;
    const namesakes = this.joined.filter(({ name }) => name === workspace.name);
    return namesakes.length === 1 ? workspace.identity.workspace : workspace.url;
  }

  /** The command that shares a repository with this one. */
  trackCommand(workspace: Workspace): string {
    const choice = this.choiceOf(workspace);
    return choice === undefined ? 'runi track' : `runi track --workspace ${quote(choice)}`;
  }

  add(joined: Membership): Workspace {
    const membership = { ...joined, joinedOn: this.hostFor(joined) };
    this.save([...this.memberships.values(), membership]);
    const workspace = this.enter(membership);
    this.events.repositoriesChanged();
    return workspace;
  }

  remove(workspace: Workspace): void {
    const left = this.memberships.get(workspace);
    this.save([...this.memberships.values()].filter((other) => other !== left));
    this.memberships.delete(workspace);
    workspace.uplink?.close();
    this.events.repositoriesChanged();
    const folder = this.files.pathOf(folderOf(workspace.identity.machine));
    rmSync(folder, { recursive: true, force: true });
  }

  private save(memberships: Membership[]): void {
    this.stored.write(memberships);
    this.repositoriesOfLost = [];
  }

  /** With the token, so that the relay learns nothing of the host from it. */
  private hostFor({ token }: Membership): string {
    return shortHash(`${token} ${fingerprintOf(this.files.home)}`);
  }

  private enter(membership: Membership): Workspace {
    const id = this.hostFor(membership);
    const { identity, joinedOn = id, ...relay } = membership;
    const host = { id, moved: id !== joinedOn };
    const workspace = this.open({ identity, relay: { ...relay, host } });
    this.memberships.set(workspace, membership);
    return workspace;
  }

  private open(who: Pick<WorkspaceParts, 'identity' | 'relay'>): Workspace {
    const slot = <T>(name: string, format: StoredFormat<T>): Slot<T> & { file: StoredFile<T> } => {
      const file = this.files.open(join(folderOf(who.identity.machine), name), format);
      // Parsing leaves out whatever a frame brought beyond the stored shape.
      const write = (data: T): void => file.write(format.schema.parse(data));
      return { read: () => file.read(), write, file };
    };
    const claims = slot('claims.json', precious(z.array(storedClaim)));
    const mail = slot('mail.json', precious(storedMail));
    const directory = slot('directory.json', DIRECTORY_FORMAT);
    const removals = slot('removals.json', precious(z.array(storedRemoval)));
    const slots = { claims, mail, directory, removals };
    const workspace = new Workspace({ ...who, slots, around: this.around, events: this.events });
    if (claims.file.isLost)
      this.lostFiles.push({ what: 'claims', replace: () => claims.write([]) });
    if (mail.file.isLost) this.lostFiles.push({ what: 'mail', replace: () => mail.write(NO_MAIL) });
    return workspace;
  }
}
