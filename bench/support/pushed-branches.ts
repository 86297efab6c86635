/** An origin with many branches, some pairs of which conflict. */
import { execFileSync } from 'node:child_process';
import { Chance } from '../../test/simulation/chance.js';
import { scratchEnvironment } from '../../test/support/run.js';
import type { World } from '../../test/support/world.js';
import { sourceFile } from './source-file.js';

const FILES = 60;

export function originForBranches(world: World): string {
  const paths = Array.from({ length: FILES }, (_, index) => `src/f${index}.ts`);
  return world.origin(Object.fromEntries(paths.map((path) => [path, sourceFile()])));
}

/** Each branch changes one line in each of three files, on top of main. */
export function writeBranches(
  world: World,
  origin: string,
  from: number,
  to: number,
  age: number,
): void {
  const chance = new Chance(from + age);
  const time = Math.floor((Date.now() - age) / 1000);
  const data = (text: string): string => `data ${text.length}\n${text}\n`;
  const commits = Array.from({ length: to - from }, (_, index) => {
    const name = `team-${(from + index) % 40}/b${from + index}`;
    const files = [0, 1, 2].map(() => {
      const content = sourceFile({ [1 + chance.below(30)]: `${name} ${age}` });
      return `M 100644 inline src/f${chance.below(FILES)}.ts\n${data(content)}`;
    });
    return `commit refs/heads/${name}\ncommitter cy <cy@example.com> ${time} +0000\n${data('Change')}from refs/heads/main^0\n${files.join('')}`;
  });
  const options = { cwd: origin, env: scratchEnvironment(world.root), input: commits.join('') };
  execFileSync('git', ['fast-import', '--quiet', '--force'], options);
}
