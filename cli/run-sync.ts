import type { SyncOptions } from '../actions/sync/sync.js';
import { act } from './act.js';
import { answerNo, type JsonFlag, show } from './ask.js';

const WAYS = ['rebase', 'merge'] as const;
const ACTIONS = ['edit', 'continue', 'undo'] as const;

type Flags = JsonFlag &
  SyncOptions &
  Partial<Record<(typeof WAYS | typeof ACTIONS)[number], boolean>>;

export async function runSync(flags: Flags): Promise<void> {
  const { sync } = await import('../actions/sync/sync.js');
  const { renderSync } = await import('./render/actions.js');
  const chosen = {
    how: WAYS.find((how) => flags[how]),
    action: ACTIONS.find((action) => flags[action]),
  };
  const answer = await act((context) => sync(context, { ...flags, ...chosen }));
  if (answer.result === 'conflicts' || answer.result === 'refused') answerNo();
  show(answer, flags, () => renderSync(answer, flags.onto));
}
