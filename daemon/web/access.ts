import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { DAY, MINUTE } from '../../shared/timing.js';

export const TOKEN_LIFETIME = 10 * MINUTE;
/** How long a token is remembered past its life, so that its refusal can say why. */
const TOKEN_MEMORY = DAY;

/** What a signed-in browser keeps, and what therefore outlives a daemon. */
export interface Secrets {
  /** Scripts cannot read it, but a browser sends it to every port of the host. */
  cookie: string;
  /** It stays in the page's own storage, which is per port, and the page never sends it. */
  secret: string;
}

/** A call needs both. */
export interface Credentials {
  cookie: string;
  key: string;
}

export type TokenFault = 'used' | 'expired' | 'unknown';

function randomText(): string {
  return randomBytes(32).toString('base64url');
}

export function newSecrets(): Secrets {
  return { cookie: randomText(), secret: randomText() };
}

function matches(given: string | undefined, expected: string): boolean {
  const bytes = Buffer.from(given ?? '');
  return bytes.length === expected.length && timingSafeEqual(bytes, Buffer.from(expected));
}

/**
 * Who may use the page. An open tab keeps calling while the daemon is down, when anyone could
 * listen on its port, so the key that it sends is good for one run of the daemon only.
 */
export class Access {
  /** No secret. With the secret, it gives the key. */
  readonly run = randomText();
  readonly key: string;
  private readonly tokens = new Map<string, { expiry: number; used: boolean }>();

  constructor(readonly secrets: Secrets) {
    this.key = createHmac('sha256', secrets.secret).update(this.run).digest('base64');
  }

  issueToken(now: number): string {
    for (const [token, { expiry }] of this.tokens) {
      if (expiry + TOKEN_MEMORY <= now) this.tokens.delete(token);
    }
    const token = randomText();
    this.tokens.set(token, { expiry: now + TOKEN_LIFETIME, used: false });
    return token;
  }

  /** Uses the token up, or says what is wrong with it. */
  redeem(token: string, now: number): TokenFault | undefined {
    const issued = this.tokens.get(token);
    if (!issued) return 'unknown';
    if (issued.used) return 'used';
    if (now >= issued.expiry) return 'expired';
    issued.used = true;
    return undefined;
  }

  admits({ cookie, key }: Partial<Credentials>): boolean {
    return matches(cookie, this.secrets.cookie) && matches(key, this.key);
  }
}
