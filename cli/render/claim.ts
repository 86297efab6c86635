import type { ClaimAnswer } from '../../shared/local-api.js';
import { pitfallsOf } from '../../shared/patterns/pitfalls.js';
import { counted, inert, quoted } from '../../shared/text.js';
import { colors } from '../output.js';
import { indent, names, paragraphs, pathLabel, section, table, timeLeft } from './layout.js';

const HELD_SHOWN = 20;

function describeConflict(conflict: ClaimAnswer['conflicts'][number]): string[] {
  const { pattern, against, witness, member, session, note } = conflict;
  const claim = against === null ? 'a claim' : `the claim ${colors.bold(pathLabel(against))}`;
  const owner = `${inert(member)} (session ${inert(session)})`;
  return [
    `${colors.bold(pathLabel(pattern))} overlaps ${claim} of ${owner}${note ? `: ${quoted(note)}` : ''}`,
    ...indent(witness === null ? [] : [`Both cover ${pathLabel(witness)}`]),
  ];
}

function renderHeld({ held }: ClaimAnswer): string[] {
  const rows = held
    .slice(0, HELD_SHOWN)
    .map(({ path, member, session }) => [
      pathLabel(path),
      `${inert(member)} (session ${inert(session)})`,
    ]);
  const more = held.length > HELD_SHOWN ? [`and ${held.length - HELD_SHOWN} more (--json)`] : [];
  return section(`Others already hold ${counted(held.length, 'file')} there`, [
    ...table(rows),
    ...more,
  ]);
}

export function renderClaim(answer: ClaimAnswer, now: number): string[] {
  const offline = answer.decidedBy === 'offline';
  if (!answer.granted) {
    return [
      `${colors.red('Refused.')} Nothing was claimed.`,
      ...indent(answer.conflicts.flatMap(describeConflict)),
      ...(offline ? ['The relay is out of reach, so this rests on what was last known.'] : []),
    ];
  }
  const limit = answer.expiresAt ? `, for ${timeLeft(answer.expiresAt, now)}` : '';
  const granted = [
    `${colors.green('Claimed')} ${names(answer.patterns)} as session ${inert(answer.session)}${limit}.`,
    ...pitfallsOf(answer.patterns),
  ];
  if (offline) {
    granted.push(
      'Not confirmed: Runi is paused or not connected, as runi status says. The relay settles it later.',
    );
  }
  if (answer.decidedBy === 'local') {
    granted.push(colors.dim('Decided on this machine alone: no relay serves this repository.'));
  }
  return paragraphs(granted, renderHeld(answer));
}
