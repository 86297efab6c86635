import { expect, it } from 'vitest';
import { LIMITS } from '../shared/limits.js';
import { useLocalPair } from './support/in-process.js';
import { expectOverlaps, worker } from './support/pair.js';
import { numberedLines } from './support/world.js';

const BASE = numberedLines(100);
const changed = (lines) => numberedLines(100, lines);
const filesNamed = (...paths) => Object.fromEntries(paths.map((path) => [path, BASE]));

it('tells each kind, worst first, with the lines as the reader has them', async () => {
  const { ana, bo } = await useLocalPair(
    filesNamed('clash', 'apart', 'same', 'shared', 'db/0001_a.sql'),
  );
  await ana.session.edit('clash', `new\nnew\nnew\n${changed({ 40: 'ana', 41: 'ana' })}`);
  await ana.session.edit('apart', changed({ 10: 'ana' }));
  await ana.session.edit('same', changed({ 10: 'both' }));
  await ana.session.edit('db/0002_users.sql', 'users\n');
  await bo.session.edit('clash', changed({ 42: 'bo', 90: 'bo' }));
  await bo.session.edit('apart', changed({ 12: 'bo' }));
  await bo.session.edit('same', changed({ 10: 'both' }));
  await bo.session.edit('db/0002_orders.sql', 'orders\n');
  await bo.session.edit('db/0003_next.sql', 'next\n');

  await expectOverlaps(ana, {
    clash: { kind: 'conflict', lines: [[43, 44]] },
    'db/0002_users.sql': { kind: 'same-number', otherPath: 'db/0002_orders.sql' },
    apart: { kind: 'apart', lines: [[10, 10]] },
    same: { kind: 'identical' },
  });
  expect(await ana.session.prompt()).toMatch(
    /CONFLICT "clash", your lines 43-44.*SAME-NUMBER.*0002_orders.*APART "apart".*IDENTICAL "same"/s,
  );

  const sibling = await worker(bo.machine, bo.repo);
  await bo.session.edit('shared', changed({ 10: 'one' }));
  await sibling.session.edit('shared', changed({ 10: 'one', 90: 'two' }));
  await expectOverlaps(bo, {
    shared: { kind: 'same-checkout' },
    clash: { kind: 'conflict', lines: [[42, 42]] },
    'db/0002_orders.sql': { kind: 'same-number', otherPath: 'db/0002_users.sql' },
    apart: { kind: 'apart', lines: [[12, 12]] },
    same: { kind: 'identical' },
  });
  expect(await bo.session.prompt()).toMatch(
    /SAME-CHECKOUT "shared".*CONFLICT.*ana.*started first/s,
  );
});

it('tells again only when an overlap gets worse', async () => {
  const { ana, bo } = await useLocalPair(filesNamed('a'));
  await ana.session.edit('a', changed({ 10: 'ana' }));
  const promptAfter = async (lines, kind) => {
    await bo.session.edit('a', changed(lines));
    await expectOverlaps(ana, { a: { kind } });
    return ana.session.prompt();
  };
  expect(await promptAfter({ 50: 'bo' }, 'apart')).toContain('APART');
  expect(await promptAfter({ 60: 'bo' }, 'apart')).toBe('');
  expect(await promptAfter({ 11: 'bo' }, 'conflict')).toContain('CONFLICT');
  expect(await promptAfter({ 10: 'bo' }, 'conflict')).toBe('');
});

it('grades new, deleted and binary files, and follows merge attributes', async () => {
  const { ana, bo } = await useLocalPair({
    ...filesNamed('gone', 'both-gone', 'union', 'unmergeable', 'driven'),
    image: '\0base',
    '.gitattributes': 'union merge=union\nunmergeable -merge\ndriven merge=ours\n',
  });
  for (const [{ session }, name, line] of [
    [ana, 'ana', 10],
    [bo, 'bo', 90],
  ]) {
    await session.edit('new', `${name}\n`);
    await session.edit('equal', 'equal\n');
    await session.edit('image', `\0${name}`);
    session.repo.git('config', 'merge.ours.driver', 'true');
    await session.edit('union', changed({ 10: name }));
    await session.edit('driven', changed({ [line]: name }));
    await session.edit('unmergeable', changed({ [line]: name }));
    await session.shell('rm both-gone');
  }
  await ana.session.shell('rm gone');
  await bo.session.edit('gone', changed({ 10: 'bo' }));

  await expectOverlaps(bo, {
    new: { kind: 'conflict', reason: 'both-added' },
    equal: { kind: 'identical' },
    gone: { kind: 'conflict', reason: 'edit-against-delete' },
    'both-gone': { kind: 'identical' },
    image: { kind: 'conflict', reason: 'binary' },
    unmergeable: { kind: 'conflict', reason: 'binary' },
    union: { kind: 'apart' },
    driven: { kind: 'undoes', reason: 'keeps-ours' },
  });
});

it('holds both names of a rename, and does not call it a deletion', async () => {
  const { ana, bo } = await useLocalPair({ edited: BASE, twice: 'one\ntwo\n', source: 'three\n' });
  await ana.session.shell('git mv edited moved && mv twice left && mv source target');
  await bo.session.edit('edited', changed({ 10: 'bo' }));
  await bo.session.edit('target', 'bo\n');
  await bo.session.shell('mv twice right');
  await expectOverlaps(bo, {
    edited: { kind: 'apart', reason: 'renamed' },
    twice: { kind: 'conflict', reason: 'two-names' },
    target: { kind: 'conflict', reason: 'both-added' },
  });
});

it('compares a CRLF checkout with an LF one', async () => {
  const { ana, bo } = await useLocalPair(filesNamed('apart', 'clash', 'same'));
  const crlf = (text) => text.replaceAll('\n', '\r\n');
  ana.repo.git('config', 'core.autocrlf', 'true');
  for (const [{ session }, save, name, line] of [
    [ana, crlf, 'ana', 10],
    [bo, String, 'bo', 90],
  ]) {
    await session.edit('apart', save(changed({ 50: 'both', [line]: name })));
    await session.edit('clash', save(changed({ 50: name })));
    await session.edit('same', save(changed({ 50: 'both' })));
    await session.edit('new', save('one\ntwo\n'));
  }
  await expectOverlaps(ana, {
    apart: { kind: 'apart' },
    clash: { kind: 'conflict', lines: [[50, 50]] },
    same: { kind: 'identical' },
    new: { kind: 'identical' },
  });
});

it('says same-file of filtered files and of those past the limits', async () => {
  const large = numberedLines(LIMITS.gradedFileBytes / 10);
  const long = 4 * LIMITS.hunksPerFile;
  const { ana, bo } = await useLocalPair({
    large,
    filtered: BASE,
    scattered: numberedLines(long),
    '.gitattributes': 'filtered filter=shout\n',
  });
  for (const { repo } of [ana, bo]) repo.git('config', 'filter.shout.clean', 'cat');
  await ana.session.edit('large', `ana\n${large}`);
  await ana.session.edit('filtered', changed({ 10: 'ana' }));
  await ana.session.edit('scattered', numberedLines(long).replace(/[13579]$/gm, 'odd'));
  await bo.session.edit('large', `${large}bo\n`);
  await bo.session.edit('filtered', changed({ 90: 'bo' }));
  await bo.session.edit('scattered', numberedLines(long + 1));

  const unknown = { kind: 'same-file', reason: 'lines-unknown' };
  await expectOverlaps(bo, { large: unknown, filtered: unknown, scattered: unknown });
});

it('leaves paths only with lines off, shows teammates so, and grades again when on', async () => {
  const { ana, bo } = await useLocalPair(filesNamed('a'));
  await ana.session.edit('a', changed({ 10: 'ana' }));
  await bo.session.edit('a', changed({ 90: 'bo' }));
  await expectOverlaps(bo, { a: { kind: 'apart' } });

  await ana.machine.runi(['share', '--lines', 'off'], ana.repo.root);
  await expectOverlaps(bo, { a: { kind: 'same-file', reason: 'lines-unknown' } });
  const { sessions } = await bo.machine.status(bo.repo);
  expect(sessions.find(({ member }) => member === 'ana').sharing.lines).toBe(false);
  expect(await bo.session.prompt()).toContain('SAME-FILE "a"');

  await ana.machine.runi(['share', '--lines', 'on'], ana.repo.root);
  await expectOverlaps(bo, { a: { kind: 'apart' } });
});
