import { hash, randomInt } from 'node:crypto';

/** Without the letters that people mistake for digits. */
const ALPHABET = '0123456789abcdefghjkmnpqrstvwxyz';

export function randomId(length = 20): string {
  return Array.from({ length }, () => ALPHABET[randomInt(ALPHABET.length)]).join('');
}

export function shortHash(text: string, length = 16): string {
  return hash('sha256', text).slice(0, length);
}
