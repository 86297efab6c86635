import { randomBytes, timingSafeEqual } from 'node:crypto';
import { DAY, MINUTE } from '../../shared/timing.js';

export const TOKEN_LIFETIME = 10 * MINUTE;
/** How long a token is remembered past its life, so that its refusal can say why. */
const TOKEN_MEMORY = DAY;

/** A call needs both. */
export interface Credentials {
  /** Scripts cannot read it, but a browser sends it to every port of the host. */
  cookie: string;
  /** The page keeps it in its own storage, which is per port. */
  key: string;
}

export type TokenFault = 'used' | 'expired' | 'unknown';

function randomText(): string {
  return randomBytes(32).toString('base64url');
}

function matches(given: string | undefined, expected: string): boolean {
  const bytes = Buffer.from(given ?? '');
  return bytes.length === expected.length && timingSafeEqual(bytes, Buffer.from(expected));
}

/**
 * Who may use the page. Once the daemon has gone, anyone can listen on its port and get all that a
 * browser holds for the page. So the credentials are not stored, and end with the daemon.
 */
export class Access {
  readonly credentials: Credentials = { cookie: randomText(), key: randomText() };
  /** Given only for a token, and of no use while this daemon runs. */
  readonly reconnectKey = randomBytes(32).toString('base64');
  private readonly tokens = new Map<string, { expiry: number; used: boolean }>();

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
    return matches(cookie, this.credentials.cookie) && matches(key, this.credentials.key);
  }
}
