import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { hasDuplicateKey } from './lockfiles.js';

const ENTRIES = {
  pnpm: (name: string) => `  ${name}@1.0.0:\n    resolution: {integrity: a}\n    dev: true\n\n`,
  yarn: (name: string) => `"${name}@^1.0.0":\n  version "1.0.0"\n  dependencies:\n    a "1"\n\n`,
  cargo: (name: string) => `[[package]]\nname = "${name}"\nversion = "1.0.0"\n\n`,
  npm: (name: string) => `  "node_modules/${name}": {\r\n    "dev": true\r\n  },\r\n`,
};

test.each(Object.entries(ENTRIES))("%s's entries may share inner keys, and no name", (_, entry) => {
  expect(hasDuplicateKey(['a', 'b', 'c'].map(entry).join(''))).toBe(false);
  expect(hasDuplicateKey(['a', 'b', 'a'].map(entry).join(''))).toBe(true);
});

test.each([
  ['a list of objects', '[\n  {\n    "name": "a"\n  },\n  {\n    "name": "b"\n  }\n]\n'],
  ['a list in YAML', 'packages:\n- name: a\n  url: a\n- name: b\n  url: b\n'],
  ['two documents', '---\nlockfileVersion: 9\n---\nlockfileVersion: 9\n'],
  [
    'sections of a Gemfile.lock',
    'GIT\n  remote: a\n  specs:\n\nGEM\n  remote: b\n  remote: c\n  specs:\n',
  ],
  ["this project's own", readFileSync('package-lock.json', 'utf8')],
])('%s has none', (_, text) => {
  expect(hasDuplicateKey(text)).toBe(false);
});
