import semver from 'semver';
import { type GitPlace, gitText } from './run.js';

/** By the PATH on which git was found. */
const versions = new Map<string | undefined, semver.SemVer | null>();

export async function isGitAtLeast(place: GitPlace, version: string): Promise<boolean> {
  const { PATH } = process.env;
  if (!versions.has(PATH)) versions.set(PATH, semver.coerce(await gitText(place, ['version'])));
  return semver.gte(versions.get(PATH) ?? '0.0.0', version);
}
