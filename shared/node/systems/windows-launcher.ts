/** The launcher on Windows, where no script can be spawned: agents run `node runi.cjs`. */
import type { Home } from '../home.js';
import type { Install, LauncherFiles } from './launcher-files.js';

export const NODE_LAUNCHER = 'runi.cjs';

function launcherScript(home: Home, { dist }: Install): string {
  return `// Written by Runi each time its daemon starts. Agents run it for hooks and for the MCP server.
const { existsSync } = require('node:fs');
const { join } = require('node:path');

process.env.HOME = process.env.USERPROFILE = ${JSON.stringify(home.user)};
const dist = ${JSON.stringify(dist)};

const [node, , ...args] = process.argv;
const isHook = args[0] === 'hook';
const program = join(dist, isHook ? 'hook.cjs' : 'cli.cjs');

if (existsSync(program)) {
  process.argv = [node, program, ...args.slice(isHook ? 1 : 0)];
  require(program);
} else if (isHook) {
  // Cursor blocks a tool when a hook prints no JSON.
  console.log('{}');
} else {
  console.error('runi: ' + dist + ' is gone. Install Runi again, and run: runi setup');
  process.exitCode = 1;
}
`;
}

export function windowsLauncher(home: Home, install: Install): LauncherFiles {
  return {
    [NODE_LAUNCHER]: launcherScript(home, install),
    // For a person in PowerShell or cmd, and in Git Bash.
    'runi.cmd': `@node "%~dp0${NODE_LAUNCHER}" %*\r\n`,
    runi: '#!/bin/sh\nexec node "$0.cjs" "$@"\n',
  };
}
