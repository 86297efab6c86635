/** `npm run test:fast`: the suites that need no build and no program but git. */
import { defineConfig } from 'vitest/config';
import full from '../vitest.config.js';

export default defineConfig({
  test: {
    ...full.test,
    include: [
      '{shared,app/src,cli/render,relay/core,relay/rules,daemon/model,daemon/team}/**/*.test.ts',
      'test/{daemon,simulation}/*.test.ts',
    ],
    exclude: ['shared/node/**'],
    env: { RUNI_SEEDS: '20' },
  },
});
