/** The verdicts of this machine's trials, and what its branches have borrowed. */

import { z } from 'zod';
import { lenderSchema, type Trial, trialSchema } from '../../shared/trials.js';
import type { Kept, StateFiles } from '../platform/state-files.js';

const loanSchema = z.object({
  /** Of the borrower: its worktree's id, and its branch. */
  checkout: z.string(),
  branch: z.string().nullable(),
  /** The commit up to which the branch is the lender's work. Without a lender, it has none from there on. */
  base: z.string(),
  lender: lenderSchema.optional(),
  /** Commits of the changes in that work which the borrower had made too. */
  alsoOwn: z.array(z.string()).optional(),
});
export type Loan = z.infer<typeof loanSchema>;

const LOANS_KEPT = 200;

/** Lists by a repository's id, the newest item first. */
export class ByRepository<Item> {
  private readonly file: Kept<Record<string, Item[]>>;

  constructor(files: StateFiles, name: string, item: z.ZodType<Item>, changed: () => void) {
    const format = { version: 1, schema: z.record(z.string(), z.array(item)), precious: true };
    this.file = files.keep(name, format, {}, changed);
  }

  /** The same list until it is replaced. */
  of(repository: string): readonly Item[] | undefined {
    return this.file.value[repository];
  }

  set(repository: string, items: Item[]): void {
    this.file.set({ ...this.file.value, [repository]: items });
  }
}

export function openTrials(files: StateFiles, changed: () => void): ByRepository<Trial> {
  return new ByRepository(files, 'trials.json', trialSchema, changed);
}

export function openLoans(files: StateFiles, changed: () => void): ByRepository<Loan> {
  return new ByRepository(files, 'borrowed.json', loanSchema, changed);
}

export function withLoan(loans: readonly Loan[] | undefined, loan: Loan): Loan[] {
  const others = loans?.filter(({ base, branch }) => base !== loan.base || branch !== loan.branch);
  return [loan, ...(others ?? [])].slice(0, LOANS_KEPT);
}
