import gt from 'semver/functions/gt.js';
import valid from 'semver/functions/valid.js';

export function isNewer(version: string, than: string): boolean {
  return valid(version) !== null && gt(version, than);
}
