/** What `npm test` leaves to `npm run test:all`. `.ci/run` fails if a test runs in both, or in neither. */

/** Installs, compilers, real agents and long walks. */
export const SLOW_FILES = [
  'test/{compilers,install,manual,sync-faults,toolchains,upgrading}.test.ts',
  'test/{clients,walk,simulation}/*.test.ts',
];

/** Ends the name of a strain loop that also has a short run. */
export const FULL_LENGTH = 'at full length';

/** A test whose name, or whose suite's, matches this pattern. Its file belongs in `MIXED_FILES`. */
export const SLOW_NAMES = `Redis|firefox|${FULL_LENGTH}`;

export const MIXED_FILES = [
  'relay/**/*.test.ts',
  'test/{absence,app*,holding-strain,mcp,relays,released-fixtures,sync-property}.test.ts',
];
