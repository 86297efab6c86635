/** The notices that must travel with bundled libraries. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE_DIRECTORY = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const LICENSE_FILE = /^(licen[sc]e|notice)/i;

function noticeOf(directory: string): string {
  const manifest = JSON.parse(readFileSync(join(directory, 'package.json'), 'utf8'));
  const texts = readdirSync(directory)
    .filter((name) => LICENSE_FILE.test(name))
    .map((name) => readFileSync(join(directory, name), 'utf8').trim());
  return [`== ${manifest.name} ${manifest.version} (${manifest.license}) ==`, ...texts].join(
    '\n\n',
  );
}

/** Takes the paths of bundled files. */
export function licensesOf(files: string[]): string {
  const directories = new Set(files.flatMap((file) => PACKAGE_DIRECTORY.exec(file) ?? []));
  return `${[...directories].sort().map(noticeOf).join('\n\n')}\n`;
}
