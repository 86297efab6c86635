/** `npm test`: all but the slow tests. */
import { mergeConfig } from 'vitest/config';
import everything from '../vitest.config.js';
import { SLOW_FILES, SLOW_NAMES } from './slow-tests.js';

export default mergeConfig(everything, {
  test: { exclude: SLOW_FILES, testNamePattern: `^(?!.*(${SLOW_NAMES}))` },
});
