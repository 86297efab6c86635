/** A seeded walk of four sessions, judged at each step on who holds what and on every reason given. */
import { expect, it } from 'vitest';
import { Chance } from '../simulation/chance.js';
import { settle, useLocalPair } from '../support/in-process.js';
import { type Agent, type Deed, type Desk, HABITS, uncommitted, unlanded } from './habits.js';
import { textOf } from './stage.js';

const SEEDS = process.env.WALK_SEEDS?.split(',').map(Number) ?? [1];
const STEPS = 40;

/** What must have just happened for a notice to say this. */
const CLAIMS: [RegExp, Deed['what'][]][] = [
  [/reverted (your edit|the change)/, ['reverted']],
  [/stashed (your edit|the change)/, ['stashed']],
  [/overwrote your edit/, ['edited']],
  [/change landed/, ['landed']],
  [/removed the worktree|worktree of .* was removed/, ['removed']],
  [/session ended/, ['ended']],
  [/you no longer hold it/, ['reverted', 'stashed', 'landed', 'removed']],
  [
    /no longer collides|no longer holds it/,
    ['edited', 'reverted', 'stashed', 'landed', 'removed', 'ended'],
  ],
];

async function useAgents() {
  const { ana, bo } = await useLocalPair({
    'a.txt': textOf('a'),
    'b.txt': textOf('b'),
    'c.txt': textOf('c'),
  });
  const [shared, own, far] = [ana, ana, bo].map(({ machine, repo, session }, index): Desk => {
    const branch = `task${index}`;
    return { machine, repo: repo.worktree(branch), branch, keeper: session };
  });
  const agents: Agent[] = [];
  for (const desk of [shared, shared, own, far])
    agents.push({ desk, session: await desk.machine.session(desk.repo), holds: new Set() });
  return {
    agents,
    settleAll: (desk: Desk) => settle(desk, desk.machine === bo.machine ? shared : far),
  };
}

async function listedFor({ desk, session }: Agent) {
  const params = { cwd: desk.repo.root, caller: { pid: session.process.pid }, cached: true };
  const { sessions } = await desk.machine.call('status', params);
  return sessions
    .filter(({ self }) => self)
    .flatMap(({ files }) => files.map(({ path }) => path))
    .sort();
}

it.each(SEEDS)('holds and reasons are true on walk %i', { timeout: 400_000 }, async (seed) => {
  const { agents, settleAll } = await useAgents();
  const chance = new Chance(seed);
  const habits = HABITS.flatMap(([weight, habit]) => Array<typeof habit>(weight).fill(habit));
  const said = new Set<RegExp>();
  for (let serial = 1; serial <= STEPS; serial++) {
    const agent = chance.pick(agents);
    const { desk } = agent;
    const neighbours = agents.filter((one) => one.desk === desk);
    const atRisk = uncommitted(desk);
    const habit = chance.pick(habits);
    const deed = await habit({ agent, neighbours, chance, serial });
    await settleAll(desk);
    const remaining = unlanded(desk);

    for (const [index, reader] of agents.entries()) {
      const step = `step ${serial}, ${habit.name} by ${agents.indexOf(agent)} of ${deed.paths}, as ${index} sees it`;
      const isHere = reader.desk === desk;
      const gone = [...reader.holds].filter((path) => isHere && !remaining.includes(path));
      for (const path of gone) reader.holds.delete(path);
      expect(await listedFor(reader), step).toEqual([...reader.holds].sort());

      const heard = await reader.session.prompt();
      const isByOther = deed.what === 'removed' || (reader !== agent && deed.what !== 'landed');
      for (const path of gone.filter((one) => isByOther && atRisk.includes(one)))
        expect(heard, step).toMatch(new RegExp(`^VANISHED .*"${path}"`, 'm'));
      for (const line of heard.match(/^(VANISHED|CLEARED|STANDS|RETURNED|BRANCH|BLIND).*/gm) ??
        []) {
        const [words, causes] = CLAIMS.find(([pattern]) => pattern.test(line)) ?? [];
        expect(causes ?? [], `${step}: ${line}`).toContain(deed.what);
        expect(deed.paths, `${step}: ${line}`).toContain(/"(.\.txt)"/.exec(line)?.[1]);
        if (line.startsWith('VANISHED')) expect(isHere && isByOther, `${step}: ${line}`).toBe(true);
        said.add(words);
      }
    }
  }
  expect(said.size).toBeGreaterThanOrEqual(3);
});
