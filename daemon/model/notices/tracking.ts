/** What a person is told of whether a repository is tracked. */
import { quote } from 'shlex';
import { inDirectory } from '../../../shared/shell.js';
import type { Problem } from '../../../shared/status.js';
import { inert, quoted } from '../../../shared/text.js';
import type { Listing } from '../tree.js';

const UNWARNED = 'so neither side is warned of the other';

export function notTracked(name: string, lookalike?: string): Problem {
  const message = `${name} is not tracked, so Runi sees nothing here.`;
  if (lookalike === undefined) return { message, fix: 'runi track' };
  const fix = `It has the same first commit as ${quoted(lookalike)}. Run a plain runi track only if it is another project, and otherwise: runi track --as ${quote(inert(lookalike))}`;
  return { message, fix };
}

/** With `root`, for where it may be read outside that worktree: `runi track` shares whatever it is run in. */
export function problemOfOffer(
  { repository, workspace, command, answer }: Listing,
  root?: string,
): Problem {
  const placed = (text: string): string => (root ? inDirectory(root, text) : text);
  const name = quoted(repository.name);
  return {
    message:
      answer === 'dropped'
        ? `Your team's workspace no longer tracks ${name}, so teammates' unpushed work is not compared.`
        : `Your workspace ${workspace.name} tracks ${name}, but you have not shared it, ${UNWARNED}.`,
    fix: `To share it: ${placed(command)}. To keep it to this machine: ${placed('runi track --local')}`,
  };
}

export function trackingLine(listing: Listing): string {
  const { repository, workspace, answer, command } = listing;
  const tracks = `Runi: your workspace ${workspace.name} tracks ${quoted(repository.name)}`;
  switch (answer) {
    case 'shared':
      return `${tracks}, so teammates see which files you change here. To see what they get: runi share --preview`;
    case 'kept-local':
      return `${tracks}, but it stays local on this machine, ${UNWARNED}. To share it: ${command}`;
    case 'offered':
      return `${tracks}, but you have not shared it, ${UNWARNED}. ${problemOfOffer(listing).fix}`;
    case 'dropped': {
      const { message, fix } = problemOfOffer(listing);
      return `Runi: ${message} ${fix}`;
    }
  }
}
