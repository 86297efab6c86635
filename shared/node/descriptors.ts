/** Running out of file descriptors passes, so it is never a reason to give anything up. */
import { closeSync, openSync } from 'node:fs';
import { codeOf } from '../errors.js';
import type { Problem } from '../status.js';

export const OUT_OF_DESCRIPTORS: Problem = {
  message: 'The daemon ran out of file descriptors, and could not see changes meanwhile.',
  fix: 'If it happens again, raise the limit on open files (ulimit -n), then: runi daemon restart',
};

export function isOutOfDescriptors(error: unknown): boolean {
  return codeOf(error) === 'EMFILE' || codeOf(error) === 'ENFILE';
}

export function hasSpareDescriptor(): boolean {
  try {
    closeSync(openSync(process.execPath, 'r'));
    return true;
  } catch (error) {
    return !isOutOfDescriptors(error);
  }
}
