/** The lines that setup registers on Windows, in PowerShell 7 on this system. */
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { INSTALLERS } from '../../agents/installers.js';
import { shellCommand } from '../../agents/settings/commands.js';
import { homeOf } from '../../shared/node/home.js';
import { probeReceipt } from '../../shared/node/hook-payload.js';
import { DIST } from '../../shared/node/install.js';
import { windowsLauncher } from '../../shared/node/systems/windows-launcher.js';
import { findTool } from '../support/programs.js';
import { run } from '../support/run.js';
import { useWorld } from '../support/use-world.js';

const pwsh = findTool('powershell', 'bin/pwsh');

const SETTINGS = {
  POWERSHELL_TELEMETRY_OPTOUT: '1',
  POWERSHELL_UPDATECHECK: 'Off',
  DOTNET_ROOT: join(dirname(pwsh), '../lib/dotnet'),
  DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: '1',
};

test.each(INSTALLERS)(
  "$name's hook reaches the daemon, and blocks nothing once Runi is gone",
  async (installer) => {
    const machine = useWorld().machine("Zoë O'Neil’s $HOME `n", SETTINGS);
    await machine.call('health', {});
    const home = homeOf(machine.home);
    const launcher = join(home.bin, 'runi.cjs');
    writeFileSync(launcher, windowsLauncher(home, { node: 'node', dist: DIST })['runi.cjs']);
    const context = { home: machine.home, env: {}, launcher, mode: 'prompt' };
    for (const { path, after } of installer.install(context)) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, after);
    }
    const { command, payload } = installer.inspect(context).probe;
    const options = { cwd: machine.home, env: machine.env, input: JSON.stringify(payload) };
    const runHook = () => run(pwsh, shellCommand(launcher, command).args, options);

    expect(await runHook()).toEqual({ code: 0, stdout: probeReceipt('daemon'), stderr: '' });

    rmSync(launcher);
    // These two go on after a hook has failed with 1.
    const code = ['claude', 'cursor'].includes(installer.name) ? 1 : 0;
    expect(await runHook()).toMatchObject({ code, stdout: '' });
  },
);
