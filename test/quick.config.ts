/** `npm test`: all but the slow tests. */
import { mergeConfig } from 'vitest/config';
import everything from '../vitest.config.js';
import { SLOW_FILES, SLOW_NAMES } from './slow-tests.js';

export default mergeConfig(everything, {
  test: {
    exclude: SLOW_FILES,
    testNamePattern: `^(?!.*(${SLOW_NAMES}))`,
    // The slow tests stay on the disk, which differs in such things as the reuse of inode numbers.
    globalSetup: ['test/support/scratch-in-memory.ts'],
  },
});
