/**
 * The one way by which work reaches a workspace: it applies the pause, the switches and the machine's
 * limits, masks the hashes of unpushed content, and an uplink sends only what has come through. A worktree reports no ignored path.
 */

import { ensure, mapValues } from '../../shared/collections.js';
import { fullUpdate, type Reasons, updateBetween } from '../../shared/holders.js';
import { LIMITS } from '../../shared/limits.js';
import type { ShownPath } from '../../shared/paths.js';
import type {
  HeldFile,
  Holder,
  HolderInfo,
  PresenceUpdate,
  SharedBase,
} from '../../shared/presence.js';
import type { ClaimDraft } from '../../shared/protocol.js';
import { isLive } from '../../shared/roster.js';
import type { ContentKey } from './content-key.js';
import { shiftClaim, shiftUpdate } from './relay-time.js';

declare const gated: unique symbol;
export type Gated<T> = T & { readonly [gated]: true };

/** A frame or a request, with its holders, claims or diff gated. */
export type Sendable<T> = T extends { update: infer Update }
  ? T & { update: Gated<Update> }
  : T extends { claims: (infer Claim)[] }
    ? T & { claims: Gated<Claim>[] }
    : T extends { kind: 'diff' }
      ? T & { diff?: Gated<string> }
      : T extends { kind: 'patch' }
        ? T & { patch?: Gated<string> }
        : T;

export type GatedHolders = Gated<Map<string, Holder>>;

type Files = Holder['files'];

/** Leaves room in a frame for the holders' own fields and for released paths. */
const BYTES_FOR_FILES = LIMITS.frameBytes / 2;

// What did not change keeps its object from one pass to the next, and so is not sent again.
const barePaths = new WeakMap<HeldFile, HeldFile>();
const bareFiles = new WeakMap<Files, Files>();
const sizes = new WeakMap<HeldFile | Files, number>();
const passed = new WeakMap<Holder, Holder>();

function withoutLines(files: Files): Files {
  const bare = (file: HeldFile): HeldFile => {
    const { change: _withheld, ...rest } = file;
    return ensure(barePaths, file, () => rest);
  };
  return ensure(bareFiles, files, () => mapValues(files, bare));
}

function sizeOfFile(file: HeldFile): number {
  return ensure(sizes, file, () => Buffer.byteLength(JSON.stringify(file)) + 1);
}

function sizeOf(files: Files): number {
  const sum = (): number =>
    [...files.values()].reduce((bytes, file) => bytes + sizeOfFile(file), 0);
  return ensure(sizes, files, sum);
}

interface Room {
  files: number;
  bytes: number;
}

/** Where there is no room for everything, lines go first, and then files. */
function fit(files: Files, room: Room): Files {
  const fits = (some: Files): boolean => some.size <= room.files && sizeOf(some) <= room.bytes;
  if (fits(files)) return files;
  const bare = withoutLines(files);
  if (fits(bare)) return bare;
  const kept: Files = new Map();
  let bytes = 0;
  for (const file of bare.values()) {
    bytes += sizeOfFile(file);
    if (kept.size === room.files || bytes > room.bytes) break;
    kept.set(file.path, file);
  }
  return kept;
}

function sharedInfo(info: HolderInfo, leftOut: number, key: ContentKey): HolderInfo {
  const { prompt, baseCommit, lineage, sharedBases, baseDiffs, dropped, landed, ...rest } = info;
  const { truncated = 0, trials, borrowed, ...always } = rest;
  const masked = (base: SharedBase): SharedBase => ({ ...base, files: base.files.map(key.masked) });
  const ofLines = {
    baseCommit,
    lineage,
    sharedBases: sharedBases?.map(masked),
    baseDiffs,
    dropped,
    trials,
    borrowed,
  };
  return {
    ...always,
    ...(info.sharing.prompts && prompt !== undefined && { prompt }),
    ...(info.sharing.lines && { ...ofLines, ...(landed && { landed: landed.map(key.masked) }) }),
    ...(truncated + leftOut > 0 && { truncated: truncated + leftOut }),
  };
}

function rankOf(holder: Holder): number {
  if (holder.files.size === 0) return 2;
  return isLive(holder) ? 0 : 1;
}

export function passGate(holders: Iterable<Holder>, key: ContentKey): GatedHolders {
  // The smallest first, so that a flood in one session costs no other its files.
  const ranked = [...holders].sort((a, b) => rankOf(a) - rankOf(b) || a.files.size - b.files.size);
  const room: Room = { files: LIMITS.filesPerMachine, bytes: BYTES_FOR_FILES };
  const shared = new Map<string, Holder>();
  for (const holder of ranked.slice(0, LIMITS.holdersPerMachine)) {
    const { lines } = holder.info.sharing;
    const files = fit(lines ? key.maskedFiles(holder.files) : withoutLines(holder.files), room);
    room.files -= files.size;
    room.bytes -= sizeOf(files);
    const before = passed.get(holder);
    const leftOut = holder.files.size - files.size;
    const after =
      before?.files === files ? before : { info: sharedInfo(holder.info, leftOut, key), files };
    passed.set(holder, after);
    shared.set(holder.info.id, after);
  }
  return shared as GatedHolders;
}

export function wholeUpdate(holders: GatedHolders, offset: number): Gated<PresenceUpdate> {
  return shiftUpdate(fullUpdate(holders.values()), offset) as Gated<PresenceUpdate>;
}

export function partialUpdate(
  before: GatedHolders,
  after: GatedHolders,
  reasons: Reasons,
  offset: number,
): Gated<PresenceUpdate> | undefined {
  const update = updateBetween(before, after, reasons);
  return update && (shiftUpdate(update, offset) as Gated<PresenceUpdate>);
}

export function draftOf(claim: ClaimDraft): ClaimDraft {
  const { id, repository, session, under, holder, pattern, note, expiresAt } = claim;
  return { id, repository, session, ...(under && { under }), holder, pattern, note, expiresAt };
}

/** A claim is `withheld` while it is unknown whether a rule hides its pattern. */
export function passClaims(
  claims: (ClaimDraft & { state: string })[],
  { paused, offset }: { paused: boolean; offset: number },
): Gated<ClaimDraft>[] {
  const passing = paused ? [] : claims.filter(({ state }) => state !== 'withheld');
  return passing.map((claim) => shiftClaim(draftOf(claim), offset) as Gated<ClaimDraft>);
}

/** Only of a file that teammates have been told of, and so never while paused. */
export function sharesDiff(holder: Holder | undefined, path: string): boolean {
  return holder?.info.sharing.diffs === true && holder.files.has(path);
}

export function passDiff(
  holder: Holder | undefined,
  path: ShownPath,
  diff: string,
): Gated<string> | undefined {
  return sharesDiff(holder, path) ? (diff as Gated<string>) : undefined;
}

/** All of a worktree's changes that may be named, on the same terms. */
export function passPatch(holder: Holder | undefined, patch: string): Gated<string> | undefined {
  return holder?.info.sharing.diffs ? (patch as Gated<string>) : undefined;
}
