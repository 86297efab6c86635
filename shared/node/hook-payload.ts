import type { Readable } from 'node:stream';
import { RuniError } from '../errors.js';
import { LIMITS } from '../limits.js';
import type { Problem } from '../status.js';
import { quoted } from '../text.js';

/** An agent may leave a hook's input open, so after this much silence a whole object is enough. */
const SILENCE = 20;

function parse(chunks: Buffer[]): unknown {
  try {
    // Trimming takes byte-order marks too, of which Cursor on Windows sends two.
    return JSON.parse(Buffer.concat(chunks).toString().trim());
  } catch {
    // The parser's own message would quote the payload.
    return undefined;
  }
}

function tooLarge(): RuniError {
  return new RuniError(
    `The payload is larger than ${LIMITS.hookPayloadBytes / 2 ** 20} MiB.`,
    'Nothing to do: an edit that it reported is listed under the manual session.',
  );
}

function malformed(bytes: number): RuniError {
  return new RuniError(
    `The payload (${bytes} bytes) is not JSON, or was cut short.`,
    'If it keeps happening, run runi setup again.',
  );
}

function late(bytes: number): RuniError {
  return new RuniError(
    `The payload was cut short after ${bytes} bytes, when the hook ran out of time.`,
    'If it keeps happening, set RUNI_HOOK_TIMEOUT=1 (seconds) where the agent starts.',
  );
}

/** Reads one JSON document. Rejects with a `RuniError` that never quotes it. */
export function readPayload(input: Readable): Promise<unknown> {
  return new Promise((resolve, reject): void => {
    let chunks: Buffer[] = [];
    let bytes = 0;
    const silence = setTimeout(tryEarly, SILENCE);

    function settle(payload: unknown, refusal: (bytes: number) => RuniError = malformed): void {
      clearTimeout(silence);
      input.off('data', collect).off('end', finish).off('close', finish);
      chunks = [];
      if (payload === undefined) reject(refusal(bytes));
      else resolve(payload);
    }

    function collect(chunk: Buffer): void {
      bytes += chunk.length;
      chunks.push(chunk);
      if (bytes > LIMITS.hookPayloadBytes) settle(undefined, tooLarge);
      else silence.refresh();
    }

    function tryEarly(): void {
      if (!chunks.at(-1)?.toString().trimEnd().endsWith('}')) return;
      const payload = parse(chunks);
      if (payload !== undefined) settle(payload);
    }

    function finish(): void {
      settle(parse(chunks), input.readableEnded ? malformed : late);
    }

    // An error is followed by `close`, and what had arrived by then may be whole.
    input.on('error', (): void => {});
    input.on('data', collect).on('end', finish).on('close', finish);
  });
}

/** Why a hook was dropped, for the log and for doctor. Only a `RuniError` is known not to quote it. */
export function refusalOf(agent: string, error: unknown): Problem {
  const known = error instanceof RuniError ? error : undefined;
  const cause = known?.message ?? 'The payload could not be read.';
  return {
    message: `Runi ignored a hook from ${quoted(agent, LIMITS.nameLength)}. ${cause}`,
    fix: known?.fix ?? 'Update Runi, and run runi setup again.',
  };
}

/** What a hook prints for doctor's probe, in place of an answer: how far the probe got. */
export function probeReceipt(reached: 'daemon' | 'launcher'): string {
  return JSON.stringify({ runiProbe: reached });
}
