/** What this machine's branches have borrowed. */

import { z } from 'zod';
import { lenderSchema } from '../../shared/trials.js';
import type { StateFiles } from '../platform/state-files.js';
import { ByRepository } from './by-repository.js';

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

export function openLoans(files: StateFiles, changed: () => void): ByRepository<Loan> {
  return new ByRepository(files, 'borrowed.json', loanSchema, changed);
}

export function withLoan(loans: readonly Loan[] | undefined, loan: Loan): Loan[] {
  const others = loans?.filter(({ base, branch }) => base !== loan.base || branch !== loan.branch);
  return [loan, ...(others ?? [])].slice(0, LOANS_KEPT);
}

/** `lenders` are by the commit of each loan. Renamed work keeps its new name when its worktree goes. */
export function withRenamedLenders(
  loans: readonly Loan[],
  lenders: ReadonlyMap<string | undefined, { key: string; branch: string | null }>,
): Loan[] {
  return loans.map((loan) => {
    const now = lenders.get(loan.base);
    if (!loan.lender || !now || now.branch === loan.lender.branch) return loan;
    return { ...loan, lender: { ...loan.lender, key: now.key, branch: now.branch } };
  });
}
