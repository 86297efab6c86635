import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pluginFiles } from './plugin-files.js';

test.each(Object.entries(pluginFiles()))(
  '%s is as `npx tsx scripts/plugin.ts` writes it',
  (path, json) => {
    expect(JSON.parse(readFileSync(join(import.meta.dirname, '..', path), 'utf8'))).toEqual(json);
  },
);
