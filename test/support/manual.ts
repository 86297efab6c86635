/** The commands of the manual, as they are written. */
import { readFileSync } from 'node:fs';

/** These take minutes, so `install.test.ts` runs them. */
export const INSTALL = { byNpx: 'npx git+URL setup', fromClone: 'npm start -- ~/src/api' };

/** Each line of a page's `sh` blocks, with the exit code that its comment gives, or else 0. */
export function commandsIn(page: string): { line: string; code: number }[] {
  const blocks = [...readFileSync(page, 'utf8').matchAll(/^```sh\n(.*?)\n```/gms)];
  return blocks
    .flatMap(([, block]) => block.split('\n'))
    .map((written) => {
      const [line, comment = ''] = written.split(/ +# /);
      return { line, code: Number(/^exits (\d)/.exec(comment)?.[1] ?? 0) };
    });
}
