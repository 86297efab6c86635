/** The workspaces that this machine has joined, and the one that it forms alone. */
import { rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { RuniError } from '../../shared/errors.js';
import { LIMITS } from '../../shared/limits.js';
import { nameSchema } from '../../shared/presence.js';
import { quoted } from '../../shared/text.js';
import type { StateFiles } from '../platform/state-files.js';
import {
  type Membership,
  storedClaim,
  storedDirectory,
  storedMail,
  storedMembership,
} from './stored.js';
import type { Surroundings } from './uplink.js';
import { type Slot, Workspace, type WorkspaceEvents, type WorkspaceParts } from './workspace.js';

const ALONE = 'here';

function plainName(text: string, fallback: string): string {
  const name = text.replace(/[^\p{L}\p{M}\p{N}._@-]+/gu, '-').slice(0, LIMITS.nameLength);
  return nameSchema.safeParse(name).data ?? fallback;
}

export function machineName(): string {
  return plainName(hostname().split('.')[0] ?? '', 'machine');
}

function folderOf(machine: string): string {
  return join('workspaces', `machine-${machine}`);
}

export class Workspaces {
  readonly alone: Workspace;
  private readonly memberships = new Map<Workspace, Membership>();
  private readonly stored: Slot<Membership[]>;

  constructor(
    private readonly files: StateFiles,
    private readonly around: Surroundings,
    private readonly events: WorkspaceEvents,
  ) {
    const member = plainName(basename(files.home.user), 'me');
    this.alone = this.open({ identity: { workspace: ALONE, member, machine: ALONE, salt: ALONE } });
    const machines = [{ id: ALONE, name: machineName(), lastSeenAt: around.now() }];
    this.alone.replica.setMembers([{ name: member, admin: false, machines }]);

    const format = { version: 1, schema: z.array(storedMembership), precious: true };
    this.stored = files.open('workspaces.json', format);
    for (const membership of this.stored.read() ?? []) this.enter(membership);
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
    throw new RuniError(
      first
        ? 'This machine is in several workspaces.'
        : `This machine is in no workspace named ${quoted(name ?? '')}.`,
      `Give --workspace the name or the address of one of: ${choices.join(', ')}`,
      { usage: true },
    );
  }

  add(membership: Membership): Workspace {
    this.stored.write([...this.memberships.values(), membership]);
    const workspace = this.enter(membership);
    this.events.repositoriesChanged();
    return workspace;
  }

  remove(workspace: Workspace): void {
    const left = this.memberships.get(workspace);
    this.stored.write([...this.memberships.values()].filter((other) => other !== left));
    this.memberships.delete(workspace);
    workspace.uplink?.close();
    this.events.repositoriesChanged();
    const folder = this.files.pathOf(folderOf(workspace.identity.machine));
    rmSync(folder, { recursive: true, force: true });
  }

  private enter(membership: Membership): Workspace {
    const { identity, ...relay } = membership;
    const workspace = this.open({ identity, relay });
    this.memberships.set(workspace, membership);
    return workspace;
  }

  private open(who: Pick<WorkspaceParts, 'identity' | 'relay'>): Workspace {
    const slot = <T>(name: string, schema: z.ZodType<T>, precious = false): Slot<T> => {
      const path = join(folderOf(who.identity.machine), name);
      const file = this.files.open(path, { version: 1, schema, precious });
      // Parsing leaves out whatever a frame brought beyond the stored shape.
      return { read: () => file.read(), write: (data) => file.write(schema.parse(data)) };
    };
    const slots = {
      claims: slot('claims.json', z.array(storedClaim)),
      mail: slot('mail.json', storedMail, true),
      directory: slot('directory.json', storedDirectory),
    };
    return new Workspace({ ...who, slots, around: this.around, events: this.events });
  }
}
