import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';

/**
 * The path of an outside program that a suite needs. Without it the suite says so and skips,
 * unless RUNI_REQUIRE_PROGRAMS is set, as it is in CI.
 */
export function findProgram(name: string, directories?: string[]): string | undefined {
  const found = (directories ?? process.env.PATH?.split(delimiter) ?? [])
    .flatMap((directory) => [join(directory, name), join(directory, `${name}.exe`)])
    .find((path) => existsSync(path));
  if (found) return found;
  if (process.env.RUNI_REQUIRE_PROGRAMS) throw new Error(`${name} is not installed.`);
  process.stderr.write(`Skipping the tests that need ${name}. .ci/run installs it.\n`);
  return undefined;
}

/** As `findProgram`, for what `.ci/tools TOOL` installs. `path` is inside the tool's folder. */
export function findTool(tool: string, path: string): string | undefined {
  return findProgram(path, [join(homedir(), '.cache', 'runi-tests', tool)]);
}
