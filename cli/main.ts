#!/usr/bin/env node
import { runToExit } from './exit.js';

/**
 * Loading the parser and every command's definition would be a third of the cost of those that
 * start most often. So those go without it where there is nothing to parse.
 */
async function run(args: string[]): Promise<unknown> {
  const only = args.length === 1 ? args[0] : undefined;
  if (only === 'mcp') return (await import('../mcp/index.js')).serveMcp();
  if (only === 'status') return (await import('./status/overview.js')).printOverview({});
  if (only === 'sync') return (await import('./run-sync.js')).runSync({});
  return (await import('./program.js')).createProgram().parseAsync();
}

void runToExit(() => run(process.argv.slice(2)));
