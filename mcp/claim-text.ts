import type { ClaimAnswer, Results } from '../shared/local-api.js';
import { pitfallsOf } from '../shared/patterns/pitfalls.js';
import { inert, quoted } from '../shared/text.js';
import { DATA_NOTICE, fit, quotedList } from './fit.js';

const BUDGET = { patterns: 500, rows: 1_200 };

const DECIDED_BY: Record<ClaimAnswer['decidedBy'], string[]> = {
  relay: [],
  local: ['Decided on this machine alone: no relay serves this repository.'],
  offline: [
    'Decided from what was last known, since the relay is offline or Runi is paused.  ' +
      'If a granted claim loses once it is back, a later prompt says so.',
  ],
};

function describeConflict(conflict: ClaimAnswer['conflicts'][number]): string {
  const { pattern, against, witness, member, session, note } = conflict;
  return [
    `${quoted(pattern)} overlaps ${against === null ? 'a claim' : quoted(against)}`,
    ` of ${inert(member)} (session ${inert(session)})`,
    note ? `, noted ${quoted(note)}` : '',
    witness === null ? '.' : `: both cover ${quoted(witness)}.`,
  ].join('');
}

function describeHeld({ path, member, session }: ClaimAnswer['held'][number]): string {
  return `${quoted(path)} is already held by ${inert(member)} (session ${inert(session)}).`;
}

export function claimText(answer: ClaimAnswer): string {
  const lines = answer.granted
    ? [
        `Claimed ${quotedList(answer.patterns, BUDGET.patterns)}. Call runi_release when done.`,
        ...fit(pitfallsOf(answer.patterns), BUDGET.patterns, (text) => text),
        ...(answer.held.length > 0 ? [DATA_NOTICE] : []),
        ...fit(answer.held, BUDGET.rows, describeHeld),
      ]
    : [
        `Refused: nothing was claimed. ${DATA_NOTICE}`,
        ...fit(answer.conflicts, BUDGET.rows, describeConflict),
        'Claim narrower patterns or work elsewhere, and tell your user. Do not wait.',
      ];
  return [...lines, ...DECIDED_BY[answer.decidedBy]].join('\n');
}

export function releaseText({ released, to }: Results['release']): string {
  if (released.length === 0) return 'Nothing was released: you have no claim.';
  const patterns = quotedList(released, BUDGET.patterns);
  return to ? `Handed ${patterns} to session ${inert(to)}.` : `Released ${patterns}.`;
}
