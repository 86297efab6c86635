import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Checkout } from '../support/checkout.js';
import { useWorld } from '../support/use-world.js';
import { freePort } from '../support/world.js';
import { claude, codex, copilot } from './clients.js';
import { trustHooks } from './codex-trust.js';
import { RealAgent } from './real-agent.js';
import { SHARED, WARNING } from './stage.js';

const ID = 'runi@runi';
/** git takes this address for the folder, so nothing is fetched. */
const ADDRESS = 'https://git.example.com/runi.git';
const HOW_TO_INSTALL = 'npx git+URL setup';
const CLAUDE_SERVER = 'mcp__plugin_runi_runi';

const claudeWithPlugin = {
  ...claude,
  args: (prompt, resume) => [...claude.args(prompt, resume), `--allowedTools=${CLAUDE_SERVER}`],
  runi: (tool, input = {}) => ({ tool: `${CLAUDE_SERVER}__${tool}`, input }),
};

const CASES = [
  { client: claudeWithPlugin, install: 'install', remove: 'uninstall' },
  { client: codex, install: 'add', remove: 'remove' },
  { client: copilot, install: 'install', remove: 'uninstall' },
];

/** A scratch home with no Runi in it, and a repository with the committed plugin. */
async function useHome(client) {
  const world = useWorld();
  const machine = world.machine('ana');
  const repo = machine.clone(world.origin());
  const marketplace = new Checkout(join(world.root, 'runi.git'), machine.env);
  mkdirSync(marketplace.root);
  for (const name of ['.claude-plugin', 'plugin']) {
    cpSync(join(import.meta.dirname, '../..', name), marketplace.path(name), { recursive: true });
  }
  marketplace.git('init', '-q');
  marketplace.git('add', '.');
  marketplace.git('commit', '-qm', 'Plugin');
  repo.git('config', '--global', `url.file://${marketplace.root}.insteadOf`, ADDRESS);
  const agent = new RealAgent(client, repo, machine.home, await freePort());
  await agent.prepare();
  // As a shell would set it.
  agent.env.PWD = repo.root;
  const runi = async (...args) => (await machine.runi(args, repo.root)).stdout;
  return { machine, repo, agent, marketplace, runi };
}

/** A block of the manual's section for teams, with the marketplace's address filled in. */
function teamLines(language) {
  const manual = readFileSync(join(import.meta.dirname, '../../docs/plugin.md'), 'utf8');
  const [, block] = manual.split('## For a team')[1].split(`\`\`\`${language}\n`);
  return block.split('```')[0].replace('URL', ADDRESS);
}

/** Each commits the lines, and does what a member does on opening the repository. */
const AS_TEAM = {
  async claude({ machine, repo, agent }) {
    repo.write('.claude/settings.json', teamLines('json'));
    const trusted = { projects: { [repo.root]: { hasTrustDialogAccepted: true } } };
    writeFileSync(join(machine.home, '.claude.json'), JSON.stringify(trusted));
    agent.env.CLAUDE_CODE_SYNC_PLUGIN_INSTALL = '1';
  },
  async codex({ machine, repo, agent }) {
    repo.write('.codex/config.toml', teamLines('toml'));
    const trusted = `[projects."${repo.root}"]\ntrust_level = "trusted"\n`;
    appendFileSync(join(machine.home, '.codex/config.toml'), trusted);
    await agent.command('plugin', 'marketplace', 'upgrade');
    await agent.command('plugin', 'add', ID);
  },
  /** Gives the request of the session that installs, which has the plugin too if that is quick. */
  async copilot({ machine, repo, agent }) {
    repo.write('.claude/settings.json', teamLines('json'));
    mkdirSync(join(machine.home, '.copilot'));
    const trusted = { trustedFolders: [repo.root] };
    const config = join(machine.home, '.copilot/config.json');
    writeFileSync(config, JSON.stringify(trusted));
    const installed = () => expect.poll(() => readFileSync(config, 'utf8')).toContain('cache_path');
    return (await agent.run(installed)).requests[0];
  },
};

const times = (request, text) => request.split(text).length - 1;

for (const { client, install, remove } of CASES) {
  describe.skipIf(!client.program)(`the plugin in the real ${client.name}`, () => {
    test('installs from git, says once how to get Runi, then warns, and leaves nothing that runs', async () => {
      const { machine, repo, agent, runi } = await useHome(client);
      await agent.command('plugin', 'marketplace', 'add', ADDRESS);
      await agent.command('plugin', install, ID);

      const [first] = (await agent.run()).requests;
      expect(times(first, HOW_TO_INSTALL)).toBe(1);
      expect(first).toMatch(/runi:runi|<name>runi<\/name>/);
      const again = await agent.command(...client.args('Hello', false));
      expect(again).not.toMatch(/npx git|failed/i);
      expect((await agent.run()).requests[0]).not.toContain(HOW_TO_INSTALL);
      expect(existsSync(join(machine.home, '.runi'))).toBe(false);

      await runi('setup', '--yes');
      const hooksFile = join(machine.home, client.hooksFile);
      expect(existsSync(hooksFile) ? readFileSync(hooksFile, 'utf8') : '').not.toContain('.runi');
      const other = await machine.session(repo.worktree('other'));
      await other.edit(SHARED, 'theirs\n');
      await agent.run(client.write(repo.path(SHARED), 'ours'));
      await machine.status(repo);
      const { requests } = await agent.resume(client.runi('runi_check'));
      expect(times(requests[0], WARNING)).toBe(1);
      expect(requests[1]).toMatch(new RegExp(`Worktree: \\\\+"${repo.root}\\\\`));
      expect(requests[1]).not.toMatch(/cannot tell|could not do that/);

      if (client === codex) {
        expect(await runi('doctor')).toContain('not trusted');
        await trustHooks(agent, machine.home);
      }
      expect(await runi('doctor')).toContain('the plugin brings the hook. It last sent one');

      await agent.command('plugin', remove, ID);
      await runi('daemon', 'stop');
      const after = await agent.run(client.write(repo.path('later.ts'), 'later'));
      expect(after.requests.join()).not.toMatch(/runi_check|runi:runi/);
      expect(machine.daemonPid).toBeUndefined();
      expect(await runi('doctor')).toContain('installed but not set up');
    }, 180_000);

    test("reaches whoever opens a repository that has the manual's lines", async () => {
      const home = await useHome(client);
      const earlier = (await AS_TEAM[client.name](home)) ?? '';
      const [request] = (await home.agent.run()).requests;
      expect(times(earlier + request, HOW_TO_INSTALL)).toBe(1);
    });

    test('from a folder and beside setup, each event counts once, and doctor says which to remove', async () => {
      const { machine, repo, agent, marketplace, runi } = await useHome(client);
      await runi('setup', '--agent', client.name, '--yes');
      await agent.command('plugin', 'marketplace', 'add', marketplace.root);
      await agent.command('plugin', install, ID);
      await runi('config', 'guard', 'deny');
      const other = await machine.session(repo.worktree('other'));
      const caller = { session: other.id };
      await machine.call('claim', { cwd: other.repo.root, patterns: ['tax.ts'], caller });

      const bySetup = client.name === 'claude' ? claude : client;
      const { requests } = await agent.run(
        client.write(repo.path('tax.ts'), 'first'),
        bySetup.runi('runi_check'),
      );
      expect(repo.read('tax.ts')).toBe('first\n');
      const { rows } = await machine.call('log', {});
      expect(rows.filter(({ type }) => type === 'guard')).toMatchObject([{ answer: 'warn' }]);
      expect(requests.at(-1)).toContain('Runi: No conflicts');
      expect(requests.join()).not.toContain(`${CLAUDE_SERVER}__`);
      expect(await runi('doctor')).toContain(`${client.name} plugin ${remove} ${ID}`);

      // The plugin was at work all along, and takes over from setup.
      await runi('uninstall', '--yes');
      await runi('setup', '--yes');
      const held = async () =>
        (await machine.status(repo)).sessions.filter(({ files }) =>
          files.some(({ path }) => path === 'later.ts'),
        );
      await agent.run(client.write(repo.path('later.ts'), 'later'), () =>
        expect.poll(held).toMatchObject([{ agent: client.name }]),
      );
      expect(await runi('doctor')).not.toContain('both setup and the plugin');
    }, 180_000);
  });
}
