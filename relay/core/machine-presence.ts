import { RuniError } from '../../shared/errors.js';
import { LIMITS } from '../../shared/limits.js';
import type { HolderInfo, HolderPatch, PresenceUpdate } from '../../shared/presence.js';
import { RELAY_LIMITS } from '../limits.js';
import type { Work } from '../rules/unmerged.js';
import { encode } from './encode.js';

/**
 * A relay passes files on and never looks inside one, so it keeps each as its JSON. That takes
 * half the memory of objects, and a snapshot is a matter of joining text.
 */
class PackedHolder {
  private filesLength = 0;
  private infoLength = 0;

  constructor(
    public info: HolderInfo,
    readonly files = new Map<string, string>(),
  ) {}

  apply({ info, files, released }: HolderPatch): void {
    this.info = info;
    this.infoLength = JSON.stringify(info).length;
    for (const { path } of released) this.release(path);
    for (const file of files) {
      const json = JSON.stringify(file);
      this.filesLength += json.length - (this.files.get(file.path)?.length ?? 0);
      this.files.set(file.path, json);
    }
  }

  get length(): number {
    return this.filesLength + this.infoLength;
  }

  get json(): string {
    const files = [...this.files.values()].join();
    return `{"info":${JSON.stringify(this.info)},"files":[${files}],"released":[]}`;
  }

  private release(path: string): void {
    this.filesLength -= this.files.get(path)?.length ?? 0;
    this.files.delete(path);
  }
}

/** What one online machine has said on one connection. */
export class MachinePresence {
  /** Counts the updates, so that another relay notices when it misses one. */
  version = 0;
  private readonly holders = new Map<string, PackedHolder>();
  private encoded: Buffer[] | undefined;

  constructor(
    readonly machine: string,
    readonly signIn: number,
    /** The connection is over, and this is what its sessions held. */
    readonly isLeftBehind = false,
  ) {}

  apply({ full, holders, gone }: PresenceUpdate): void {
    if (full) this.holders.clear();
    for (const { id } of gone) this.holders.delete(id);
    for (const patch of holders) {
      const holder = this.holders.get(patch.info.id) ?? new PackedHolder(patch.info);
      holder.apply(patch);
      this.holders.set(patch.info.id, holder);
    }
    this.version++;
    this.dropSnapshot();
  }

  has(holder: string): boolean {
    return this.holders.has(holder);
  }

  get infos(): HolderInfo[] {
    return Array.from(this.holders.values(), ({ info }) => info);
  }

  get unmerged(): Work[] {
    return [...this.holders.values()]
      .filter(({ info }) => info.state === 'unmerged')
      .map(({ info, json }) => ({ machine: this.machine, info, files: JSON.parse(json).files }));
  }

  /** What is left once the machine is offline: the same files, which no live session holds. */
  get leftBehind(): MachinePresence {
    const rest = new MachinePresence(this.machine, this.signIn, true);
    for (const [id, holder] of this.holders) {
      if (holder.files.size === 0) continue;
      const { prompt: _neverStored, ...info } = holder.info;
      rest.holders.set(id, new PackedHolder({ ...info, state: 'unmerged' }, holder.files));
    }
    return rest;
  }

  get fullUpdate(): PresenceUpdate {
    return JSON.parse(this.fullUpdateJson);
  }

  /** The frames of a greeting. After a restart every teammate wants them within moments. */
  get snapshot(): Buffer[] {
    if (this.encoded) return this.encoded;
    const opening = `{"type":"presence","machine":"${this.machine}","online":true`;
    const json = `${opening},"update":${this.fullUpdateJson}}`;
    const frame = Buffer.from(json);
    this.encoded = frame.length > LIMITS.frameBytes ? encode(JSON.parse(json)) : [frame];
    return this.encoded;
  }

  dropSnapshot(): void {
    this.encoded = undefined;
  }

  touchesUnmerged({ full, holders, gone }: PresenceUpdate): boolean {
    const was = (id: string): boolean => this.holders.get(id)?.info.state === 'unmerged';
    return (
      full ||
      gone.some(({ id }) => was(id)) ||
      holders.some(({ info }) => info.state === 'unmerged' || was(info.id))
    );
  }

  /** The limit that the machine has passed, if any. */
  get excess(): RuniError | undefined {
    const { holdersPerMachine, filesPerHolder, filesPerMachine } = LIMITS;
    const { presenceLength } = RELAY_LIMITS;
    if (this.holders.size > holdersPerMachine) return past(holdersPerMachine, 'sessions');
    let files = 0;
    let length = 0;
    for (const holder of this.holders.values()) {
      if (holder.files.size > filesPerHolder) return past(filesPerHolder, 'files in one session');
      files += holder.files.size;
      length += holder.length;
    }
    if (files > filesPerMachine) return past(filesPerMachine, 'files');
    return length > presenceLength ? past(presenceLength, 'characters') : undefined;
  }

  private get fullUpdateJson(): string {
    const holders = Array.from(this.holders.values(), ({ json }) => json).join();
    return `{"full":true,"holders":[${holders}],"gone":[]}`;
  }
}

function past(limit: number, what: string): RuniError {
  return new RuniError(
    `This machine published more than the relay's limit of ${limit} ${what}.`,
    'List generated files in .runi-ignore.',
  );
}
