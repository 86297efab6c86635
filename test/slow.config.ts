/** `npm run test:all`: what `npm test` leaves out. */
import { defineConfig } from 'vitest/config';
import everything from '../vitest.config.js';
import { MIXED_FILES, SLOW_FILES, SLOW_NAMES } from './slow-tests.js';

const { test } = everything;

export default defineConfig({
  test: {
    projects: [
      { test: { ...test, name: 'files', include: SLOW_FILES } },
      { test: { ...test, name: 'names', include: MIXED_FILES, testNamePattern: SLOW_NAMES } },
    ],
  },
});
