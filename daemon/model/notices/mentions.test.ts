import { expect, test } from 'vitest';
import { MENTION, Mentions } from './mentions.js';

test.each([
  ['Mend src/auth.ts.', 'src/auth.ts', 'path'],
  ['See @/home/ana/api/src/auth.ts:40', 'src/auth.ts', 'path'],
  ['Mend src\\auth.ts', 'src/auth.ts', 'path'],
  ['请修改src/auth.ts的登录', 'src/auth.ts', 'path'],
  ['Mend "docs/größe und maß.md"', 'docs/größe und maß.md', 'path'],
  ['Mend app/[id]/page.tsx', 'app/[id]/page.tsx', 'path'],
  ['Mend app/[id]/page.tsx', 'app/about/page.tsx', 'name'],
  ['Tidy the Makefile', 'tools/Makefile', 'name'],
  ['Tidy src/billing/', 'src/billing/tax.ts', 'folder'],
  ['Write docs for oauth.ts', 'docs/auth.ts', 'none'],
])('%j names %s by: %s', (prompt, path, how) => {
  expect(new Mentions(prompt).ofFile(path)).toBe(MENTION[how]);
});

test('a prompt names the claim that covers a path in it', () => {
  const mentions = new Mentions('Add src/billing/tax.ts');
  expect(mentions.ofPattern('src/billing/**')).toBe(MENTION.name);
  expect(mentions.ofPattern('docs/**')).toBe(MENTION.none);
});
