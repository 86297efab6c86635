/** Mutes and accepted findings belong to a worktree, and not to its path. */
import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Checkout } from '../support/checkout.js';
import { useLocalWorktrees } from '../support/in-process.js';

const KEPT = { patterns: ['docs/**'], isAccepted: true };
const CLEAN = { patterns: [], isAccepted: false };

async function scene() {
  const { machine, origin, first, second } = await useLocalWorktrees();
  const main = first.repo;
  const cwd = second.repo.root;
  for (const [index, { repo }] of [first, second].entries()) {
    repo.write('src/auth.ts', `${index}\n`);
    repo.commit();
  }
  await machine.call('mute', { cwd, target: 'docs/**' });
  expect(await machine.call('accept', { cwd, path: 'src/auth.ts' })).toMatchObject({ count: 1 });
  async function choicesAt(root) {
    await machine.status(main);
    await machine.status(new Checkout(root, machine.env));
    const { patterns } = await machine.call('mute', { cwd: root });
    return { patterns, isAccepted: (await machine.call('check', { cwd: root })).ok };
  }
  return { machine, origin, main, cwd, choicesAt };
}

describe.each([
  ['runs', async (_machine, change) => change()],
  ['is down', (machine, meanwhile) => machine.restart({ meanwhile })],
])('while the daemon %s', (_state, during) => {
  test("a new worktree at a removed one's path starts clean", async () => {
    const { machine, main, cwd, choicesAt } = await scene();
    await during(machine, () => {
      main.git('worktree', 'remove', cwd);
      main.git('worktree', 'add', '-q', cwd, 'second');
    });
    expect(await choicesAt(cwd)).toEqual(CLEAN);
  });

  test('a moved worktree keeps its choices, and a new one at its old path has none', async () => {
    const { machine, main, cwd, choicesAt } = await scene();
    await during(machine, () => {
      main.git('worktree', 'move', cwd, `${cwd}-moved`);
      main.git('worktree', 'add', '-q', '-b', 'third', cwd, 'origin/main');
    });
    expect(await choicesAt(`${cwd}-moved`)).toEqual(KEPT);
    expect((await choicesAt(cwd)).patterns).toEqual([]);
  });
});

test('choices outlast a restart, but not a removal that no daemon saw', async () => {
  const { machine, main, cwd, choicesAt } = await scene();
  await machine.restart();
  expect(await choicesAt(cwd)).toEqual(KEPT);

  await machine.restart({ meanwhile: () => main.git('worktree', 'remove', cwd) });
  await machine.restart();
  main.git('worktree', 'add', '-q', cwd, 'second');
  expect(await choicesAt(cwd)).toEqual(CLEAN);
});

test('a worktree elsewhere that has the name of a removed one starts clean', async () => {
  const { machine, main, cwd, choicesAt } = await scene();
  const elsewhere = cwd.replace(/[^/]+$/, 'elsewhere/$&');
  const meanwhile = () => {
    main.git('worktree', 'remove', cwd);
    main.git('worktree', 'add', '-q', elsewhere, 'second');
  };
  await machine.restart({ meanwhile });
  expect(await choicesAt(elsewhere)).toEqual(CLEAN);
});

test("a new clone at a deleted one's path starts clean", async () => {
  const { machine, origin, main } = await scene();
  await machine.call('mute', { cwd: main.root, target: 'docs/**' });
  const meanwhile = () => {
    rmSync(main.root, { recursive: true });
    machine.clone(origin);
  };
  await machine.restart({ meanwhile });
  expect((await machine.call('mute', { cwd: main.root })).patterns).toEqual([]);
});
