import { FULL_LENGTH } from '../slow-tests.js';

/**
 * The rows of a strain loop: a short run for `npm test`, and the whole for `npm run test:all`. The
 * test's name takes both columns, as in "survives %i rounds%s", and its file is in `MIXED_FILES`.
 */
export function lengths(short: number, full: number): [count: number, label: string][] {
  return [
    [short, ''],
    [full, `, ${FULL_LENGTH}`],
  ];
}
