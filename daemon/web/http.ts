import type { IncomingMessage, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { z } from 'zod';
import { RuniError } from '../../shared/errors.js';

const MAX_BODY_BYTES = 64 * 1024;

export class Refusal extends RuniError {
  constructor(
    readonly status: number,
    message: string,
    fix?: string,
  ) {
    super(message, fix);
  }
}

export async function readBody<T>(request: IncomingMessage, schema: z.ZodType<T>): Promise<T> {
  // Node reads no more than the stated length, and a body that states none is refused.
  if (!(Number(request.headers['content-length']) <= MAX_BODY_BYTES)) {
    throw new Refusal(
      413,
      `A request states its length, which is at most ${MAX_BODY_BYTES} bytes.`,
    );
  }
  const body = await json(request).catch((): never => {
    throw new Refusal(400, 'The request is not JSON.');
  });
  const parsed = schema.safeParse(body);
  if (!parsed.success) throw new Refusal(400, z.prettifyError(parsed.error));
  return parsed.data;
}

export function readCookie(request: IncomingMessage, name: string): string | undefined {
  const pairs = request.headers.cookie?.split('; ') ?? [];
  return pairs.find((pair) => pair.startsWith(`${name}=`))?.slice(name.length + 1);
}

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { 'content-type': 'application/json', 'cache-control': 'no-store' });
  response.end(JSON.stringify(body));
}
