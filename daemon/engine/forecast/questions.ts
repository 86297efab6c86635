/** Questions that are asked without waiting. The answer is in the cache for a later look. */

import type { LimitFunction } from 'p-limit';
import type { Engine } from '../engine.js';

export interface Question<Answer> {
  /** Names all that the answer depends on. */
  key: string;
  /** A question replaces an earlier one on its subject, which is dropped if it has not started. */
  subject: string;
  repository: string;
  source: 'git' | 'parser' | 'teammate';
  /** A prompt waits a moment for it. */
  isUrgent?: boolean;
  /** Has it take its turn among others. */
  queue?: LimitFunction | undefined;
  read(): Promise<Answer>;
  /** The answer is in the cache. */
  answered?(): void;
}

export type Open = Pick<Question<unknown>, 'source' | 'isUrgent'>;

interface Asking {
  next: Question<unknown> | undefined;
  /** The one that is being read, or else the next. */
  current: Question<unknown>;
  done: Promise<void>;
}

export class Questions {
  /** Rises whenever a question has another answer than it had. */
  revision = 0;
  /** The same for questions to teammates alone. */
  teammatesRevision = 0;
  private readonly open = new Map<string, Asking>();
  private readonly failed = new Set<string>();
  private isStopped = false;

  constructor(private readonly engine: Engine) {}

  ask<Answer>(question: Question<Answer>): { value: Answer } | 'reading' | 'failed' {
    // Keeps it in the cache for when the next question on the subject is being read.
    this.lastAnswer(question.subject);
    const known = this.engine.cache.get<Answer>(question.key);
    if (known) return known;
    if (this.isStopped || this.failed.has(question.key)) return 'failed';
    const asking = this.open.get(question.subject);
    if (!asking) this.start(question);
    else if (asking.next || asking.current.key !== question.key) asking.next = question;
    return 'reading';
  }

  /** The answer to the last question on a subject that was answered. */
  lastAnswer<Answer>(subject: string): Answer | undefined {
    return this.engine.cache.get<Answer>(`last ${subject}`)?.value;
  }

  /** Has what failed asked again at the next look. Returns whether there was anything. */
  retry(): boolean {
    if (this.failed.size === 0) return false;
    this.failed.clear();
    this.revision++;
    this.teammatesRevision++;
    return true;
  }

  /** Each resolves when its subject has no question left. */
  openIn(repository: string, which = (_question: Open): boolean => true): Promise<void>[] {
    return [...this.open.values()]
      .filter(({ current }) => current.repository === repository && which(current))
      .map(({ done }) => done);
  }

  stop(): void {
    this.isStopped = true;
    for (const asking of this.open.values()) asking.next = undefined;
  }

  private start(question: Question<unknown>): void {
    const asking: Asking = { next: question, current: question, done: Promise.resolve() };
    const readAll = async (): Promise<void> => {
      // A look that asks is not yet over, and may ask more that can share a process.
      await undefined;
      while (asking.next) {
        const { queue } = asking.next;
        await (queue ? queue(() => this.readNext(asking)) : this.readNext(asking));
      }
      this.open.delete(question.subject);
      const { repository, source, isUrgent } = asking.current;
      const others = isUrgent ? [] : this.openIn(repository, (other) => other.source === source);
      if (this.isStopped || others.length > 0) return;
      this.engine.forecaster.changed();
      this.engine.revision.bump();
    };
    this.open.set(question.subject, asking);
    asking.done = readAll();
  }

  private async readNext(asking: Asking): Promise<void> {
    const { cache } = this.engine;
    const question = asking.next;
    asking.next = undefined;
    if (!question || cache.get(question.key)) return;
    asking.current = question;
    try {
      const answer = await question.read();
      cache.set(question.key, answer);
      cache.set(`last ${question.subject}`, answer);
      if (question.source === 'teammate') this.teammatesRevision++;
    } catch {
      this.failed.add(question.key);
    }
    this.revision++;
    if (!this.isStopped) question.answered?.();
  }
}
