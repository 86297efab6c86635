/** Windows' code under Wine and PowerShell: too large to install, and too slow, for `npm test`. */
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/systems/*.test.ts'],
    env: { RUNI_REQUIRE_PROGRAMS: '1' },
    testTimeout: 180_000,
    hookTimeout: 300_000,
  },
});
