import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import coerce from 'semver/functions/coerce.js';
import { type Finding, warn } from './check.js';

const OLDEST_GIT = '2.30';

/** A git that is missing is reported by the check that needs it. */
export async function checkGitVersion(): Promise<Finding[]> {
  const printed = await promisify(execFile)('git', ['--version']).catch(() => undefined);
  const version = coerce(printed?.stdout);
  if (!version || version.compare(`${OLDEST_GIT}.0`) >= 0) return [];
  const message = `git ${version} is older than ${OLDEST_GIT}, so Runi may miss or misjudge changes.`;
  return [warn(message, 'Install a newer git, then: runi daemon restart')];
}
