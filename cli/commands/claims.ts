import { type Command, Option } from 'commander';
import { parseDuration } from '../../shared/duration.js';
import type { Results } from '../../shared/local-api.js';
import { inert } from '../../shared/text.js';
import { answerNo, call, here, type JsonFlag, show } from '../ask.js';
import { jsonOption } from '../json-option.js';
import { renderClaim } from '../render/claim.js';
import { names } from '../render/layout.js';

interface SessionFlags extends JsonFlag {
  session?: string;
}

interface ClaimFlags extends SessionFlags {
  note?: string;
  ttl?: number;
}

const CLAIM_EXAMPLES = `Examples:
  runi claim src/auth --note 'login rewrite'
  runi claim 'src/**/*.sql' --ttl 30m    quote a pattern, or the shell expands it
`;

function sessionOption(): Option {
  return new Option('--session <id>', "act for this session: Runi's id or the agent's own");
}

function renderRelease({ session, released, to }: Results['release']): string[] {
  if (released.length === 0) return [`Session ${inert(session)} had nothing to release.`];
  return [
    to ? `Handed ${names(released)} to session ${inert(to)}.` : `Released ${names(released)}.`,
  ];
}

export function registerClaims(program: Command): void {
  program
    .command('claim')
    .description('say where you are about to work, and learn if someone is there')
    .argument('<pattern...>', 'files, directories, or patterns with *, ** and ?')
    .addOption(sessionOption())
    .option('--note <text>', 'what the work is, for whoever runs into the claim')
    .option('--ttl <duration>', 'how long the claim lasts (default: 4h)', parseDuration)
    .addOption(jsonOption())
    .addHelpText('before', CLAIM_EXAMPLES)
    .action(async (patterns: string[], flags: ClaimFlags): Promise<void> => {
      const { session, note, ttl } = flags;
      const answer = await call('claim', { ...here(session), patterns, note, ttl });
      if (!answer.granted) answerNo();
      show(answer, flags, () => renderClaim(answer, Date.now()));
    });

  program
    .command('release')
    .description('give up claims')
    .argument('[pattern...]', "as claimed (default: all of the session's claims)")
    .addOption(sessionOption())
    .option('--to <id>', 'hand them to this session, with no moment between')
    .addOption(jsonOption())
    .action(async (patterns: string[], flags: SessionFlags & { to?: string }): Promise<void> => {
      show(
        await call('release', { ...here(flags.session), patterns, to: flags.to }),
        flags,
        renderRelease,
      );
    });
}
