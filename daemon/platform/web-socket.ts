import { readFileSync } from 'node:fs';
import { rootCertificates } from 'node:tls';
import WebSocket from 'ws';
import { codeOf } from '../../shared/errors.js';
import { LIMITS } from '../../shared/limits.js';
import type { Link, LinkEvents, RelayAddress } from './link.js';

/** A relay adds an envelope to the largest frame that it accepts. */
const LARGEST_FRAME = 2 * LIMITS.frameBytes;
const MOST_UNSENT = 4 * LIMITS.frameBytes;

/** Read at each connect, so that a renewed file takes effect. */
function authoritiesWith(caFile: string | undefined): string[] | undefined {
  if (caFile === undefined) return undefined;
  try {
    return [...rootCertificates, readFileSync(caFile, 'utf8')];
  } catch {
    // If the relay's certificate needed the file, the handshake fails and says so.
    return undefined;
  }
}

export function dialWebSocket({ url, caFile }: RelayAddress, events: LinkEvents): Link {
  const ca = authoritiesWith(caFile);
  const socket = new WebSocket(url, { ca, maxPayload: LARGEST_FRAME, perMessageDeflate: false });
  let cause: string | undefined;
  socket.on('open', () => events.opened());
  socket.on('message', (data) => events.received(data.toString()));
  socket.on('error', (error) => {
    cause = error.message || codeOf(error);
  });
  socket.on('close', (code) => events.closed(code, cause));
  return {
    send(text: string): void {
      // Reconnecting sends the present state once, where a queue would replay all of the past.
      if (socket.bufferedAmount > MOST_UNSENT) socket.terminate();
      else socket.send(text);
    },
    close: (): void => socket.terminate(),
  };
}
