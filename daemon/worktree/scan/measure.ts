/** Reads files on the disk into the store, as git would add them. One that has not changed is not read again. */

import type { Stats } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '../../../shared/limits.js';
import { isDecoded } from '../../../shared/paths.js';
import type { Attributes } from '../../git/attributes.js';
import { type GitConfig, readConfig } from '../../git/config.js';
import { unchangedSinceIndexed } from '../../git/index-files.js';
import { type Entry, isSameEntry, MODES, objectId } from '../../git/objects.js';
import { lastingStamp, linkFinder, stampOf } from '../../platform/stamp.js';
import { slicer } from '../../platform/waiting.js';
import type { Readers } from '../../work/readers.js';
import type { DiskEntry } from '../../work/snapshot.js';
import { type Candidate, type Candidates, isStored } from './candidates.js';
import { type Content, lookAtFile, readContent, removedBy } from './content.js';
import { storeConverted } from './conversion.js';
import type { DiskFile, DiskFiles, FileStates, Measurement } from './file-state.js';

/** A scan stores no more than this. Past it a file is known by its id alone, and has no lines. */
const MOST_STORED = { files: 2 * LIMITS.filesPerHolder, bytes: 128 * 1024 * 1024 };

function modeOf(stats: Stats, { head }: Candidate, { fileMode }: GitConfig): string {
  if (stats.isSymbolicLink()) return MODES.link;
  if (!fileMode) return head?.mode ?? MODES.file;
  return stats.mode & 0o100 ? MODES.executable : MODES.file;
}

function agrees(candidate: Candidate, before: Measurement): boolean {
  return isStored(candidate) ? isSameEntry(candidate.stored, before.entry) : !before.onTrust;
}

/** Whether git might store other bytes than those on the disk. */
function isConverted({ bytes, binary }: Content, { recoded, text }: Attributes): boolean {
  return recoded || ((text === true || (text === 'auto' && !binary)) && bytes.includes('\r\n'));
}

/** `files` are as last read. `states` also has those that an earlier daemon read. */
export async function measure(
  readers: Readers,
  candidates: Candidates,
  { files, states }: { files: DiskFiles; states: FileStates },
  now: number,
): Promise<Map<string, DiskFile>> {
  const { checkout, store } = readers;
  const attributes = readers.attributes.id;
  const [config, format, attributesOf] = await Promise.all([
    readConfig(checkout),
    store.open(),
    readers.attributes.read([...candidates.keys()]),
  ]);
  const measured = new Map<string, DiskFile>();
  const fresh: string[] = [];
  const converted = new Map<string, Entry | undefined>();
  const room = { ...MOST_STORED };
  const linkAbove = linkFinder(checkout.root);
  const pause = slicer();

  const unread = (mode: string, stamp: string): DiskEntry => {
    return { mode, blob: objectId(format, 'blob', Buffer.from(stamp)), knownBy: 'stamp' };
  };
  const entryOf = (path: string, candidate: Candidate, stats: Stats): DiskEntry => {
    const mode = modeOf(stats, candidate, config);
    const read = readContent(join(checkout.root, path), stats);
    if (!read) return unread(mode, stampOf(stats));
    const { bytes, ...facts } = read;
    const traits = attributesOf(path);
    const content = { ...facts, binary: facts.binary && !traits.recoded };
    const entry = { mode, blob: objectId(format, 'blob', bytes), content };
    if ([candidate.head, candidate.index, candidate.base].some((one) => one?.blob === entry.blob))
      return entry;
    const hasRoom = bytes.length <= Math.min(LIMITS.gradedFileBytes, room.bytes) && room.files > 0;
    if (traits.filtered || !hasRoom) return { ...entry, knownBy: 'id' };
    room.files--;
    room.bytes -= bytes.length;
    if (mode !== MODES.link && isConverted(read, traits)) converted.set(path, candidate.head);
    store.put(format, 'blob', bytes);
    return entry;
  };

  for (const [path, candidate] of candidates) {
    // To git, a file behind a link is deleted, and went when the link came.
    const link = linkAbove(path);
    const file = join(checkout.root, link ?? path);
    const stats = link ? undefined : lookAtFile(file);
    const last = files.get(path);
    const isUnwritten = last?.stamp === stampOf(stats) && isDecoded(path);
    if (isUnwritten && last.attributes === attributes && agrees(candidate, last)) {
      measured.set(path, { ...last, candidate });
      continue;
    }
    const stamp = lastingStamp(stats, now);
    // A name that is not UTF-8 does not lead to its file, so all that is known is that git lists it.
    const entry = isDecoded(path)
      ? stats && entryOf(path, candidate, stats)
      : unread(MODES.file, path);
    const raw = entry ? `${entry.mode} ${entry.blob}` : '';
    const before = last ?? states.get(path);
    const changedAt = before?.raw === raw ? before.changedAt : (stats?.ctimeMs ?? removedBy(file));
    measured.set(path, { stamp, raw, entry, changedAt, candidate, attributes });
    fresh.push(path);
    await pause();
  }

  const isFiltered = (path: string): boolean => attributesOf(path).filtered;
  const unsure = fresh.filter(
    (path) => isFiltered(path) && candidates.get(path)?.state === 'unstaged',
  );
  const [blobs, indexed] = await Promise.all([
    storeConverted(readers, converted),
    unchangedSinceIndexed(checkout, unsure),
  ]);
  for (const path of fresh) {
    const file = measured.get(path) as DiskFile;
    const onDisk = file.entry && { ...file.entry, blob: blobs.get(path) ?? file.entry.blob };
    const word = isStored(file.candidate) ? file.candidate.stored : (indexed.get(path) ?? onDisk);
    const isSame = isSameEntry(word, onDisk);
    const onTrust = isStored(file.candidate) && !isFiltered(path) && !isSame && !onDisk?.knownBy;
    measured.set(path, { ...file, entry: isSame ? onDisk : word, ...(onTrust && { onTrust }) });
  }
  return measured;
}
