/** What the page and its server say to each other, beside the daemon's methods. */

export interface SignedIn {
  key: string;
  /** Opens the next daemon's answer to `reconnect`. */
  reconnectKey?: string;
}

/** What the next daemon tells a tab of the last one. */
export interface Reconnection {
  hostName: string;
  token: string;
}

const IV_BYTES = 12;

function keyFrom(secret: string): ReturnType<typeof crypto.subtle.importKey> {
  const bytes = Uint8Array.from(atob(secret), (character) => character.charCodeAt(0));
  return crypto.subtle.importKey('raw', bytes, 'AES-GCM', false, ['encrypt', 'decrypt']);
}

/** `secret` is 32 bytes in base64. Only its holders can read the result, or make one. */
export async function seal(secret: string, value: unknown): Promise<number[]> {
  const iv = crypto.getRandomValues(new Uint8Array(IV_BYTES));
  const plain = new TextEncoder().encode(JSON.stringify(value));
  const sealed = await crypto.subtle.encrypt({ name: 'AES-GCM', iv }, await keyFrom(secret), plain);
  return [...iv, ...new Uint8Array(sealed)];
}

/** Rejects what was not sealed with `secret`. */
export async function unseal(secret: string, sealed: number[]): Promise<unknown> {
  const bytes = Uint8Array.from(sealed);
  const algorithm = { name: 'AES-GCM', iv: bytes.slice(0, IV_BYTES) };
  const plain = await crypto.subtle.decrypt(
    algorithm,
    await keyFrom(secret),
    bytes.slice(IV_BYTES),
  );
  return JSON.parse(new TextDecoder().decode(plain));
}
