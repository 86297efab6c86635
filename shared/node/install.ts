import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';

const folder = import.meta.dirname;

/** The built files of the install that this process runs from. Node's own search for the package is slow. */
export const DIST: string = basename(folder) === 'dist' ? folder : join(folder, '../../dist');

export const VERSION: string = JSON.parse(
  readFileSync(join(DIST, '../package.json'), 'utf8'),
).version;
