/** Questions for git that are asked without waiting: the answer is there for a later look. */
import pLimit from 'p-limit';
import { ensure } from '../../../shared/collections.js';
import { type Asked, PENDING } from '../../model/findings/piece.js';

interface Slot {
  inputs: unknown[];
  answer: unknown;
  isDue?: boolean;
}

export interface Question {
  /** The answer is kept for as long as this object is. */
  about: object;
  name: string;
  /** It is asked again when one of these differs. */
  inputs?: unknown[];
  /** No prompt waits for it, and it takes its turn. */
  background?: boolean;
}

const AT_ONCE_IN_BACKGROUND = 2;

export class Lookups {
  private readonly slots = new WeakMap<object, Map<string, Slot>>();
  private readonly failed = new Set<Slot>();
  private readonly running = new Map<Promise<void>, boolean>();
  private readonly inTurn = pLimit(AT_ONCE_IN_BACKGROUND);

  constructor(private readonly answered: () => void) {}

  get<Answer>(question: Question, read: () => Promise<Answer | undefined>): Asked<Answer> {
    const { about, name, inputs = [], background = false } = question;
    const slots = ensure(this.slots, about, () => new Map<string, Slot>());
    const known = slots.get(name);
    const isCurrent =
      known && !known.isDue && inputs.every((input, index) => input === known.inputs[index]);
    if (isCurrent) return known.answer as Asked<Answer>;

    const slot: Slot = { inputs, answer: PENDING };
    slots.set(name, slot);
    const readIfWanted = async (): Promise<void> => {
      slot.answer = slots.get(name) === slot ? await read() : undefined;
    };
    const running = (background ? this.inTurn(readIfWanted) : readIfWanted())
      .catch(() => {
        slot.answer = undefined;
        this.failed.add(slot);
      })
      .finally(() => {
        this.running.delete(running);
        if (this.running.size === 0 || !background) this.answered();
      });
    this.running.set(running, background);
    return PENDING;
  }

  /** The answer, if there is one, without asking. */
  peek<Answer>(about: object, name: string): Answer | undefined {
    const answer = this.slots.get(about)?.get(name)?.answer;
    return answer === PENDING ? undefined : (answer as Answer | undefined);
  }

  /** Whether git has failed since the last `retry`. Such a question has no answer. */
  get hasFailed(): boolean {
    return this.failed.size > 0;
  }

  /** Has what failed asked again at the next look. */
  retry(): void {
    for (const slot of this.failed) slot.isDue = true;
    this.failed.clear();
  }

  /** Resolves when the questions now open are answered. Undefined if there are none. */
  settling({ background }: { background: boolean }): Promise<unknown> | undefined {
    const open = [...this.running].filter(([, isBackground]) => background || !isBackground);
    return open.length > 0 ? Promise.all(open.map(([running]) => running)) : undefined;
  }
}
