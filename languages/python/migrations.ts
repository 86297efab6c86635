/** Alembic's and Django's migrations name the one before them. Two after one leave the history with two heads. */

import { parentOf } from '../../shared/paths.js';
import { type Files, joinPath } from '../files.js';
import type { Facts } from '../side.js';

const DOWN_REVISION = /^down_revision\b[^=\n]*=\s*(\([^)]*\)|[^#\n]*)/m;
const DEPENDENCIES = /^\s+dependencies\s*=\s*\[([^\]]*)\]/m;
const STRING = /(?<=(["']))[^"'\s,]+(?=\1)/g;

/** Empty for any other file, and for a first migration. */
function parentsOf(files: Files, path: string): Promise<string[]> {
  return files.once(`parents ${path}`, async () => {
    const text = (await files.read(path)) ?? '';
    const alembic = DOWN_REVISION.exec(text)?.[1];
    if (alembic !== undefined) return alembic.match(STRING) ?? [];
    // A squashed migration stands in for the ones that it replaces.
    if (!text.includes('migrations.Migration') || /^\s+replaces\s*=/m.test(text)) return [];
    const named = DEPENDENCIES.exec(text)?.[1]?.match(STRING) ?? [];
    const siblings = await files.list(parentOf(path));
    return named.filter((name) => siblings.has(`${name}.py`));
  });
}

/** `added` are the new files of a piece of work, and `files` its tree. */
export async function noteMigrations(files: Files, added: string[], facts: Facts): Promise<void> {
  for (const path of added.filter((one) => one.endsWith('.py'))) {
    const [parent, second] = await parentsOf(files, path);
    if (parent === undefined || second !== undefined) continue;
    const folder = parentOf(path);
    const names = [...(await files.list(folder)).keys()].filter((name) => name.endsWith('.py'));
    const others = names.map((name) => joinPath(folder, name)).filter((other) => other !== path);
    const parents = await Promise.all(others.map((other) => parentsOf(files, other)));
    const isMerged = others.some(
      (other, at) => added.includes(other) && (parents[at]?.length ?? 0) > 1,
    );
    const takenBy = isMerged ? undefined : others.find((_, at) => parents[at]?.includes(parent));
    const meaning = { symbol: parent, paths: takenBy ? [takenBy] : [] };
    facts.add(
      path,
      'follows',
      { key: `migration\0${folder}\0${parent}`, ...(takenBy && { takenBy }) },
      meaning,
    );
  }
}
