import { type Command, Option } from 'commander';
import { RuniError, UsageError } from '../../shared/errors.js';
import { homeOf } from '../../shared/node/home.js';
import { act } from '../act.js';
import { answerNo, call, type JsonFlag, show } from '../ask.js';
import { jsonOption } from '../json-option.js';

interface Flags extends JsonFlag {
  with: string[];
  run?: string;
  again?: boolean;
  allow?: boolean;
  background?: boolean;
}

const EXAMPLES = `Examples:
  runi try --run 'npm ci && npm test'   build this worktree merged with its target
  runi try --allow                      approve the commands in .runi.json
  runi try --with rate-limit            and with another branch or session
`;

export function runOption(): Option {
  return new Option('--run <command>', 'in place of the command in .runi.json').argParser(
    (command) => {
      if (command.trim() === '')
        throw new UsageError('--run needs a command.', "For example: --run 'npm test'");
      return command;
    },
  );
}

async function allow(flags: JsonFlag): Promise<void> {
  const { renderApproved } = await import('../render/actions.js');
  const { approve, commandsIn } = await import('../../actions/trial/approval.js');
  const place = await call('trialSides', { cwd: process.cwd(), with: [] });
  const commands = commandsIn(place.policy);
  const [problem] = place.problems;
  if (problem && commands.length === 0) throw new RuniError(problem.message, problem.fix);
  if (commands.length === 0)
    throw (await import('../../actions/trial/commands.js')).noCommand(place);
  approve(homeOf(), place);
  show({ approved: Object.fromEntries(commands) }, flags, () => renderApproved(commands));
}

async function run(flags: Flags): Promise<void> {
  if (flags.allow) return allow(flags);
  const { renderTrial } = await import('../render/actions.js');
  const { tryMerge } = await import('../../actions/trial/try.js');
  // The daemon that has started it holds its input open.
  if (flags.background)
    process.stdin
      .on('end', () => process.kill(process.pid))
      .resume()
      .unref();
  const answer = await act((context) =>
    tryMerge({ ...context, isUnattended: flags.background }, flags),
  );
  if (answer.result !== 'passes') answerNo();
  show(answer, flags, renderTrial);
}

export function registerTry(program: Command): void {
  program
    .command('try')
    .description("build this worktree's merge with the project's own command, off to the side")
    .option(
      '--with <work>',
      "also merge this session's or branch's work",
      (one, all: string[]) => [...all, one],
      [],
    )
    .addOption(runOption())
    .option('--again', 'run it even on files that it has run on')
    .addOption(
      new Option('--allow', 'show the commands in .runi.json, and approve them').conflicts([
        'run',
        'again',
        'with',
      ]),
    )
    .addOption(new Option('--background').hideHelp())
    .addOption(jsonOption())
    .addHelpText('before', EXAMPLES)
    .action(run);
}
