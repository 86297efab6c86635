import type { IncomingMessage, ServerResponse } from 'node:http';
import { idOf, objectOf, textOf } from '../../agents/common/payload.js';
import type { Call } from '../../shared/local-api.js';
import { readPayload } from '../../shared/node/hook-payload.js';
import { DIRECTORY_HEADER } from '../../shared/node/socket.js';

/** The body is what the command found on its standard input, and the reply is what it prints. */
export async function answerStatusLine(
  call: Call,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const input = objectOf(await readPayload(request).catch((): undefined => undefined));
  // Node reads a header's bytes as Latin-1.
  const directory = Buffer.from(textOf(request.headers[DIRECTORY_HEADER]), 'latin1').toString();
  const cwd = textOf(input.cwd) || directory;
  const { line } = await call('statusline', { cwd, session: idOf(input.session_id) });
  response.end(line && `${line}\n`);
}
