import type { Change } from './presence.js';

/** A driver leaves its result in `%A`, where it finds our side. `%B` is theirs. */
export function sideKeptBy(command = ''): Change['keeps'] {
  const plain = command
    .trim()
    .replace(/["']/g, '')
    .replace(/^\S*\//, '');
  if (/^(true|:|exit( 0)?|touch %A)$/.test(plain)) return 'ours';
  return /^((cp|mv)( -\S*)* %B %A|cat %B ?> ?%A)$/.test(plain) ? 'theirs' : undefined;
}
