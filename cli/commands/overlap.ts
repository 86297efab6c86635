import type { Command } from 'commander';
import { answerNo, type JsonFlag, show } from '../ask.js';
import { jsonOption } from '../json-option.js';
import { pathLabel } from '../render/layout.js';

const EXAMPLES = `Example:
  runi overlap 'src/*/foo.ts' 'src/bar/*.ts'    both cover src/bar/foo.ts
`;

function describeVerdict(overlap: boolean, witness: string | null): string {
  if (!overlap) return 'No overlap: no file is covered by both.';
  if (witness === null) return 'Overlap assumed: the search for a shared file reached its ceiling.';
  return `Overlap: both cover ${pathLabel(witness)}`;
}

export function registerOverlap(program: Command): void {
  program
    .command('overlap')
    .description('say whether two patterns can cover one file, and name it')
    .argument('<a>', 'a pattern, from the root of a repository')
    .argument('<b>', 'another')
    .addOption(jsonOption())
    .addHelpText('before', EXAMPLES)
    .action(async (a: string, b: string, flags: JsonFlag): Promise<void> => {
      const { analyzePathOverlap } = await import('../../shared/patterns/overlap.js');
      const verdict = analyzePathOverlap(a, b);
      if (verdict.overlap) answerNo();
      show(verdict, flags, ({ overlap, witness }) => [describeVerdict(overlap, witness)]);
    });
}
