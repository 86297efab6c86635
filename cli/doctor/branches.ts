/** Which branches Runi does not take for ordinary work, and why. */

import { groupBy } from '../../shared/collections.js';
import {
  DEFAULT_POLICY,
  isMainBesideDevelop,
  POLICY_FILE,
  ruleForBranch,
} from '../../shared/policy.js';
import { firstFew, quoted } from '../../shared/text.js';
import { type Finding, ok } from './check.js';
import type { Inspected } from './repository.js';

const ROLES = [
  ['integration', 'Integration branches'],
  ['skip', 'Skipped'],
  ['bots', "Bots' branches"],
] as const;

export function describeBranches({
  main,
  names,
  policy,
}: NonNullable<Inspected['branches']>): Finding[] {
  if (main === undefined) return [];
  const reasonFor = (name: string): string | undefined => {
    if (isMainBesideDevelop(name, main)) return 'Integration branches, as under git-flow';
    for (const [role, label] of ROLES) {
      const rule = ruleForBranch(policy[role], name);
      const source = policy[role] === DEFAULT_POLICY[role] ? 'by default' : `in ${POLICY_FILE}`;
      if (rule) return `${label}, for matching ${quoted(rule)} ${source}`;
    }
    return undefined;
  };
  const byReason = groupBy(
    names.filter((name) => name !== main),
    reasonFor,
  );
  return [
    ok(`The default integration branch is ${quoted(main)}.`),
    ...[...byReason].flatMap(([reason, some]) =>
      reason ? ok(`${reason}: ${firstFew(some, quoted)}.`) : [],
    ),
  ];
}
