/**
 * Keeps content that no remote has from being guessed. Its hashes leave the machine only as tokens
 * under a key that stays here. A teammate can ask whether a token stands for a hash of theirs, by
 * an oblivious pseudorandom function (RFC 9497): one question tests one guess, and shows us nothing.
 */

import { createCipheriv, createDecipheriv, createHmac, randomBytes } from 'node:crypto';
import { ensure, mapValues } from '../../shared/collections.js';
import { LIMITS } from '../../shared/limits.js';
import type { Change, Holder, Hunk } from '../../shared/presence.js';
import { RateLimit } from '../platform/waiting.js';

const BLOCK_BYTES = 16;
/** As many digits as the shortest hash has. */
const COMPARED_DIGITS = 16;
const TOKENS_COUNTED = 100_000;

type Oprf = typeof import('@noble/curves/ed25519.js').ristretto255_oprf.oprf;

/** Most daemons never need it. */
async function loadOprf(): Promise<Oprf> {
  return (await import('@noble/curves/ed25519.js')).ristretto255_oprf.oprf;
}

function inputOf(hash: string): Buffer {
  return Buffer.from(hash.slice(0, COMPARED_DIGITS), 'hex');
}

function hex(bytes: Uint8Array): string {
  return Buffer.from(bytes).toString('hex');
}

/** The owner's answer: the asker's guess under the key, still blinded, and its own hash under it. */
export interface Evaluation {
  evaluated: string;
  output: string;
}

export async function blindGuess(
  hash: string,
): Promise<{ blinded: string; matches(answer: Evaluation): boolean }> {
  const oprf = await loadOprf();
  const { blind, blinded } = oprf.blind(inputOf(hash));
  return {
    blinded: hex(blinded),
    matches: ({ evaluated, output }) =>
      hex(oprf.finalize(inputOf(hash), blind, Buffer.from(evaluated, 'hex'))) === output,
  };
}

/** A new one for each run of the daemon. */
export class ContentKey {
  private readonly key = randomBytes(32);
  private readonly cipher = createCipheriv('aes-256-ecb', this.key, null).setAutoPadding(false);
  private readonly decipher = createDecipheriv('aes-256-ecb', this.key, null).setAutoPadding(false);

  /** Never evicts, or asking about many tokens would reset the count of one. */
  private readonly guesses = new Map<string, number>();
  private readonly masks = new WeakMap<object, object>();
  private readonly rate = new RateLimit(LIMITS.guessesPerMinute);

  /** What did not change keeps its object, and so is not sent again. */
  readonly masked = <File extends { change?: Change | undefined }>(file: File): File => {
    const { change } = file;
    if (!change) return file;
    const mask = (): File => ({ ...file, change: maskedChange(change, this) });
    return ensure(this.masks, file, mask) as File;
  };

  maskedFiles(files: Holder['files']): Holder['files'] {
    return ensure(this.masks, files, () => mapValues(files, this.masked)) as Holder['files'];
  }

  /** One block, encrypted, so that no table of tokens has to be kept. */
  tokenOf(hash: string): string {
    const block = Buffer.alloc(BLOCK_BYTES);
    inputOf(hash).copy(block);
    return `x${hex(this.cipher.update(block))}`;
  }

  /** Has the form of an object's id, and equals only that of the same object from this machine. */
  standInFor(objectId: string): string {
    return createHmac('sha256', this.key).update(objectId).digest('hex');
  }

  /** Undefined for what is no token of ours, and past the limits on guesses. */
  async answer(token: string, blinded: string, now: number): Promise<Evaluation | undefined> {
    const input = this.inputBehind(token);
    if (!input || !this.takeTurn(token, now)) return undefined;
    const oprf = await loadOprf();
    // Each token has a key of its own, so that an answer is of no use for any other.
    const { secretKey } = oprf.deriveKeyPair(this.key, Buffer.from(token));
    const evaluated = oprf.blindEvaluate(secretKey, Buffer.from(blinded, 'hex'));
    const own = oprf.blind(input);
    const output = oprf.finalize(input, own.blind, oprf.blindEvaluate(secretKey, own.blinded));
    return { evaluated: hex(evaluated), output: hex(output) };
  }

  private inputBehind(token: string): Buffer | undefined {
    const bytes = Buffer.from(token.slice(1), 'hex');
    if (bytes.length !== BLOCK_BYTES) return undefined;
    const block = this.decipher.update(bytes);
    const isPadded = block.subarray(COMPARED_DIGITS / 2).every((byte) => byte === 0);
    return isPadded ? block.subarray(0, COMPARED_DIGITS / 2) : undefined;
  }

  private takeTurn(token: string, now: number): boolean {
    const count = this.guesses.get(token) ?? 0;
    const isFull = count === 0 && this.guesses.size >= TOKENS_COUNTED;
    if (isFull || count >= LIMITS.guessesPerContent || !this.rate.admits(now)) return false;
    this.guesses.set(token, count + 1);
    return true;
  }
}

/** A change as it may leave the machine. */
function maskedChange({ isPushed, hasUnpushedBase, ...change }: Change, key: ContentKey): Change {
  const mask = (hash: string): string => (isPushed ? hash : key.tokenOf(hash));
  const maskHunk = ([start, end, added, hash]: Hunk): Hunk => [start, end, added, mask(hash)];
  const maskContent = <Content extends Pick<Change, 'digest' | 'hunks'>>(
    one: Content,
  ): Content => ({
    ...one,
    ...(one.digest && { digest: mask(one.digest) }),
    ...(one.hunks && { hunks: one.hunks.map(maskHunk) }),
  });
  return {
    ...maskContent(change),
    ...(change.renamedTo && { renamedTo: maskContent(change.renamedTo) }),
    ...(change.version && { version: mask(change.version) }),
    ...(change.baseBlob && hasUnpushedBase && { baseBlob: key.standInFor(change.baseBlob) }),
    ...(change.earlier && { earlier: change.earlier.map((version) => maskedChange(version, key)) }),
  };
}
