import { expect, it } from 'vitest';
import { adviceFor, REASON_MEANINGS } from './advice.js';
import { OVERLAP_KINDS } from './overlap-kinds.js';

it('never tells a person to tell their user, or to tell themselves', () => {
  const standings = [undefined, ...Object.keys(REASON_MEANINGS)].flatMap((reason) =>
    [{}, { readerFirst: true }, { actor: 0 }, { situation: 'pushed' }, { hasSeenIt: true }].map(
      (rest) => ({ reason, ...rest }),
    ),
  );
  const allFor = (reader: object) =>
    OVERLAP_KINDS.flatMap((kind) =>
      standings.map((one) => adviceFor(kind, { ...one, ...reader })),
    ).join('\n');
  expect(allFor({})).toMatch(/tell them and your user/);
  expect(allFor({ isPerson: true })).not.toMatch(/your user/);
  expect(allFor({ isPerson: true, isAgainstOwn: true })).not.toMatch(/tell them/);
});
