import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { OPTIMISE_LATE } from './shared/node/daemon-process.js';

export default defineConfig({
  test: {
    include: ['**/*.test.ts'],
    exclude: ['**/node_modules/**', 'dist/**', '.clients/**', 'test/systems/**'],
    // Most tests wait on processes, timers and the disk, so even two cores keep four workers busy.
    maxWorkers: Math.max(4, availableParallelism() - 1),
    // A new process for each file would load every module again.
    isolate: false,
    execArgv: OPTIMISE_LATE,
    // Each of glibc's arenas adds to what a fork copies, and tests start thousands of processes.
    env: { MALLOC_ARENA_MAX: '1', MALLOC_MMAP_THRESHOLD_: '32768' },
    setupFiles: ['test/support/between-files.ts'],
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 20_000, interval: 50 } },
  },
});
