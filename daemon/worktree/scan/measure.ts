/** Compares files on the disk with their bases. A file that has not changed is not read again. */

import type { Stats } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { LIMITS } from '../../../shared/limits.js';
import type { Change } from '../../../shared/presence.js';
import { changeBetween } from '../../changes/change.js';
import { isLockfile } from '../../changes/paths.js';
import type { Readers } from '../../changes/readers.js';
import { type Attributes, PLAIN } from '../../git/attributes.js';
import { type GitConfig, readConfig } from '../../git/config.js';
import { unchangedSinceIndexed } from '../../git/index-files.js';
import { type Entry, isSameEntry, MODES } from '../../git/objects.js';
import type { FilePatch } from '../../git/patch.js';
import { linkFinder } from '../../platform/links.js';
import { stampOf } from '../../platform/stamp.js';
import { type Candidate, type Candidates, isStored } from './candidates.js';
import { type Content, lastingStamp, lookAtFile, readContent, removedBy } from './content.js';
import type { Measurement } from './file-state.js';

/** A file that was read, and has still to be compared. */
interface Reading {
  path: string;
  candidate: Candidate;
  attributes: Attributes;
  content: Content | undefined;
  measurement: Measurement;
}

/** Reading is synchronous, which is far cheaper, so hooks get their turn this often. */
const SLICE_MILLISECONDS = 4;
/** Bounds the patch text that is in memory at once. */
const BATCH_BYTES = 8 * 1024 * 1024;

export async function measure(
  readers: Readers,
  candidates: Candidates,
  previous: ReadonlyMap<string, Measurement>,
  withLines: boolean,
  now: number,
): Promise<Map<string, Measurement>> {
  const { checkout } = readers;
  const config = await readConfig(checkout);
  const allAttributes = await readers.attributes.read([...candidates.keys()]);
  const measured = new Map<string, Measurement>();
  const linkAbove = linkFinder(checkout.root);
  let batch: Reading[] = [];
  let batchBytes = 0;
  let sliceStart = performance.now();
  for (const [path, candidate] of candidates) {
    const attributes = allAttributes.get(path) ?? PLAIN;
    const premises = premisesOf(candidate, attributes, withLines);
    const before = previous.get(path);
    const reusable =
      before?.premises === premises && agrees(candidate, before) ? before : undefined;
    // To git, a file behind a link is deleted, and went when the link came.
    const link = linkAbove(path);
    const file = join(checkout.root, link ?? path);
    const stats = link ? undefined : lookAtFile(file);
    if (reusable?.stamp === stampOf(stats)) {
      measured.set(path, reusable);
    } else {
      const stamp = lastingStamp(stats, now);
      const content = stats && readContent(file, stats, config.objectFormat);
      const entry = stats && {
        mode: modeOf(stats, candidate, config),
        blob: content?.id ?? stampOf(stats),
      };
      const raw = entry ? `${entry.mode} ${entry.blob}` : '';
      const changedAt =
        before?.raw === raw ? before.changedAt : (stats?.ctimeMs ?? removedBy(file));
      const generated = attributes.generated || isLockfile(path);
      const measurement = { stamp, raw, entry, premises, changedAt, generated };
      if (reusable?.raw === raw) measured.set(path, { ...reusable, stamp });
      else batch.push({ path, candidate, attributes, content, measurement });
      batchBytes += content?.size ?? 0;
    }
    if (batchBytes > BATCH_BYTES) {
      await compare(readers, batch, withLines, measured);
      [batch, batchBytes] = [[], 0];
    }
    if (performance.now() - sliceStart > SLICE_MILLISECONDS) {
      await yieldToOthers();
      sliceStart = performance.now();
    }
  }
  await compare(readers, batch, withLines, measured);
  return measured;
}

async function compare(
  { checkout, differ }: Readers,
  readings: Reading[],
  withLines: boolean,
  measured: Map<string, Measurement>,
): Promise<void> {
  const { ignoreCase } = await readConfig(checkout);
  const comparable = readings.filter(isComparable);
  const basesOf = (undiffed: boolean): Map<string, Entry> =>
    new Map(
      comparable.flatMap(({ path, candidate, attributes }) =>
        candidate.base && attributes.undiffed === undiffed ? [[path, candidate.base]] : [],
      ),
    );
  const pathsOf = (test: (reading: Reading) => boolean): string[] =>
    readings.filter(test).map(({ path }) => path);
  const [patches, undiffedPatches, converted, indexed] = await Promise.all([
    differ.againstDisk(basesOf(false)),
    differ.againstDisk(basesOf(true), { asText: true }),
    differ.hash(pathsOf((reading) => !isComparable(reading) && needsConversion(reading))),
    unchangedSinceIndexed(
      checkout,
      pathsOf(({ attributes, candidate }) => attributes.filtered && candidate.state === 'unstaged'),
    ),
  ]);
  for (const reading of readings) {
    const { path, candidate, attributes, measurement } = reading;
    const patch = isComparable(reading)
      ? (patches.get(path) ??
        undiffedPatches.get(path) ?? { blob: candidate.base?.blob, hunks: [] })
      : { blob: converted.get(path) };
    const onDisk = measurement.entry && {
      ...measurement.entry,
      blob: patch.blob ?? measurement.entry.blob,
    };
    const entry = isStored(candidate) ? candidate.stored : (indexed.get(path) ?? onDisk);
    const hasLines = withLines && entry?.blob === onDisk?.blob;
    const change = describe(reading, entry, hasLines ? patch : undefined);
    if (ignoreCase && change?.kind === 'added') change.foldsCase = true;
    const onTrust = isStored(candidate) && !attributes.filtered && !isSameEntry(entry, onDisk);
    measured.set(path, { ...measurement, entry, change, ...(onTrust && { onTrust }) });
  }
}

function describe(
  { candidate, attributes, content }: Reading,
  entry: Entry | undefined,
  patch: FilePatch | undefined,
): Change | undefined {
  const change = changeBetween(candidate.base, entry, attributes, patch);
  if (!change || !content) return change;
  if (content.binary && !attributes.recoded)
    return { merge: 'binary', ...change, hunks: undefined };
  if (change.kind === 'added') return { ...change, lineCount: content.lineCount };
  if (!change.hunks) return change;
  const growth = change.hunks.reduce((sum, [start, end, added]) => sum + added - (end - start), 0);
  return { ...change, lineCount: Math.max(0, content.lineCount - growth) };
}

function isComparable({ candidate: { base }, attributes, content, measurement }: Reading): boolean {
  if (!base || !content || attributes.filtered || content.id === base.blob) return false;
  if (base.mode === MODES.link || measurement.entry?.mode === MODES.link) return false;
  return content.size <= LIMITS.gradedFileBytes && (!content.binary || attributes.recoded);
}

/** Whether git might store other bytes than those on the disk, and has not said which. */
function needsConversion({ candidate, attributes, content, measurement }: Reading): boolean {
  if (!content || isStored(candidate) || attributes.filtered) return false;
  if (content.id === candidate.base?.blob || measurement.entry?.mode === MODES.link) return false;
  return attributes.recoded || (content.hasCarriageReturn && !content.binary);
}

function agrees(candidate: Candidate, before: Measurement): boolean {
  return isStored(candidate) ? isSameEntry(candidate.stored, before.entry) : !before.onTrust;
}

function premisesOf({ base }: Candidate, attributes: Attributes, withLines: boolean): string {
  const traits = attributes === PLAIN ? '' : JSON.stringify(attributes);
  return [base?.mode, base?.blob, withLines, traits].join(' ');
}

function modeOf(stats: Stats, { head }: Candidate, { fileMode }: GitConfig): string {
  if (stats.isSymbolicLink()) return MODES.link;
  if (!fileMode) return head?.mode ?? MODES.file;
  return stats.mode & 0o100 ? MODES.executable : MODES.file;
}
