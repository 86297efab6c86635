import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Location } from '../../relay/index.js';
import { parseDuration } from '../../shared/duration.js';
import { UsageError } from '../../shared/errors.js';
import { counted } from '../../shared/text.js';
import { shortAge, TIMING } from '../../shared/timing.js';
import { note, print } from '../output.js';
import { renderRestore } from '../render/restore.js';

const DEFAULT_PORT = 7864;
const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'];

const EXAMPLES = `Examples:
  runi relay serve --data ./relay-data
  runi relay invite ana --data ./relay-data --url wss://relay.example.com
  runi relay backup relay.json --data ./relay-data
`;

interface ServeFlags {
  host: string;
  port: number;
  tlsCert?: string;
  tlsKey?: string;
  logLevel: string;
}

interface InviteFlags {
  url: string;
  workspace: string;
  ttl: string;
  admin?: boolean;
  reusable?: boolean;
}

export function registerRelay(program: Command): void {
  const relay = program
    .command('relay')
    .description("Run a team's relay")
    .addHelpText('before', EXAMPLES);

  withStoreOptions(relay.command('serve'))
    .description('Run the relay in the foreground')
    .addOption(
      setting('--host <host>', 'the address to listen on')
        .default('127.0.0.1')
        .argParser(parseHost),
    )
    .addOption(setting('--port <port>', 'the port').default(DEFAULT_PORT).argParser(parsePort))
    .addOption(setting('--tls-cert <file>', 'a PEM certificate chain, to serve wss://'))
    .addOption(setting('--tls-key <file>', "the certificate's PEM key"))
    .addOption(setting('--log-level <level>', 'what to log').choices(LOG_LEVELS).default('info'))
    .action(serveUntilStopped);

  withStoreOptions(relay.command('invite <member>'))
    .description("Print a join link, on the relay's host")
    .addOption(setting('--url <url>', 'where daemons reach the relay').makeOptionMandatory())
    .addOption(setting('--workspace <name>', 'the workspace, created if new').default('team'))
    .option('--ttl <time>', 'how long the link works', shortAge(TIMING.inviteDefault))
    .option('--admin', 'make the member an admin')
    .option('--reusable', 'for containers and CI workers, which are forgotten when they go')
    .action(printInvite);

  withStoreOptions(relay.command('backup <file>'))
    .description("Write the relay's data to a file, even while it runs")
    .action(async (file: string, _flags: unknown, command: Command): Promise<void> => {
      const { backUp } = await import('../../relay/index.js');
      const count = await backUp(locationOf(command), file);
      note(`Backed up ${counted(count, 'workspace')}.`);
    });

  withStoreOptions(relay.command('restore <file>'))
    .description('Load a backup into a store that does not have its workspaces')
    .action(async (file: string, _flags: unknown, command: Command): Promise<void> => {
      const { restore } = await import('../../relay/index.js');
      print(...renderRestore(await restore(locationOf(command), file, Date.now()), Date.now()));
    });

  relay
    .command('migrate')
    .description("Copy a stopped relay's data to another store")
    .requiredOption('--from <store>', 'a data folder or a Redis URL', parseLocation)
    .requiredOption('--to <store>', 'a data folder or a Redis URL', parseLocation)
    .action(async ({ from, to }: { from: Location; to: Location }): Promise<void> => {
      const { migrate } = await import('../../relay/index.js');
      note(`Copied ${counted(await migrate(from, to), 'workspace')}.`);
    });
}

async function serveUntilStopped(flags: ServeFlags, command: Command): Promise<void> {
  const { host, port, tlsCert: cert, tlsKey: key, logLevel } = flags;
  if (!cert !== !key) {
    throw new UsageError('TLS needs a certificate and its key.', 'Give --tls-cert and --tls-key.');
  }
  const location = locationOf(command);
  const stopped = new Promise((resolve) => {
    process.once('SIGTERM', resolve).once('SIGINT', resolve);
  });
  // Left alone, V8 lets a heap of mostly long-lived presence double before it collects.
  (await import('node:v8')).setFlagsFromString('--heap-growing-percent=25');
  const { createLog, serve } = await import('../../relay/index.js');
  const tls = cert && key ? { cert, key } : undefined;
  const relay = await serve({ location, host, port, tls, log: createLog(logLevel) });
  await stopped;
  await relay.stop();
}

async function printInvite(member: string, flags: InviteFlags, command: Command): Promise<void> {
  const { url, workspace, admin = false, reusable = false } = flags;
  const terms = { member, url, workspace, admin, reusable, ttl: parseDuration(flags.ttl) };
  const { createInviteLink } = await import('../../relay/index.js');
  const { link, isFirst } = await createInviteLink(locationOf(command), terms);
  print(link);
  // A mistyped workspace or folder gives a link too. Scripts get nothing but the link.
  if (isFirst && process.stderr.isTTY) note(`The workspace ${workspace} is new in this store.`);
}

/** An option that the environment can give instead: `--tls-key` is `RUNI_RELAY_TLS_KEY`. */
function setting(flags: string, description: string): Option {
  const option = new Option(flags, description);
  const variable = `RUNI_RELAY_${option.name().toUpperCase().replaceAll('-', '_')}`;
  // An empty variable is an unset one. As a host, it would mean every interface.
  return process.env[variable]?.trim() === '' ? option : option.env(variable);
}

function withStoreOptions(command: Command): Command {
  return command
    .addOption(setting('--data <dir>', 'keep the data in this folder, in SQLite'))
    .addOption(setting('--redis <url>', 'keep the data in Redis or Valkey'));
}

/** A flag for either store beats the environment's setting for the other. */
function locationOf(command: Command): Location {
  const flags = command.opts<{ data?: string; redis?: string }>();
  const given = (['data', 'redis'] as const).filter((name) => flags[name]);
  const typed = given.filter((name) => command.getOptionValueSource(name) === 'cli');
  const [chosen, other] = typed.length > 0 ? typed : given;
  if (!chosen || other) {
    throw new UsageError('The relay needs one store.', 'Give either --data DIR or --redis URL.');
  }
  return { [chosen]: flags[chosen] } as Location;
}

function parseHost(text: string): string {
  if (text.trim() !== '') return text.trim();
  throw new InvalidArgumentError('Give an address, such as 0.0.0.0 for every interface.');
}

function parseLocation(text: string): Location {
  if (/^[\w.-]+:\d+$/.test(text)) {
    throw new InvalidArgumentError(`For Redis write redis://${text}, and for a folder ./${text}.`);
  }
  return text.includes('://') ? { redis: text } : { data: text };
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text.trim()) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('A port is a number from 0 to 65535.');
}
