import { existsSync } from 'node:fs';
import { basename, delimiter, join, sep } from 'node:path';
import { IS_WINDOWS } from '../../shared/node/systems/current.js';

const EXPORT = 'export PATH="$HOME/.runi/bin:$PATH"';
const FOR_POWERSHELL = String.raw`[Environment]::SetEnvironmentVariable('Path', "$HOME\.runi\bin;" + [Environment]::GetEnvironmentVariable('Path', 'User'), 'User')`;

/** npm puts folders of its own on the PATH for as long as it runs a command. */
function isOnPath({ PATH = '' }: NodeJS.ProcessEnv): boolean {
  return PATH.split(delimiter)
    .filter((folder) => !folder.endsWith(`node_modules${sep}.bin`))
    .some((folder) => existsSync(join(folder, 'runi')));
}

function lineFor({ SHELL = '' }: NodeJS.ProcessEnv): string {
  if (IS_WINDOWS) return FOR_POWERSHELL;
  const shell = basename(SHELL);
  if (shell === 'fish') return 'fish_add_path ~/.runi/bin';
  // A terminal on macOS starts bash as a login shell, which reads no .bashrc.
  const bash = process.platform === 'darwin' ? '.bash_profile' : '.bashrc';
  const file = { zsh: '.zshrc', bash }[shell] ?? '.profile';
  return `echo '${EXPORT}' >> ~/${file}`;
}

/** Nothing, or the one line that puts the launcher on the PATH. */
export function pathAdvice(env: NodeJS.ProcessEnv): string[] {
  if (isOnPath(env)) return [];
  return ['To put runi on your PATH, run this line and open a new terminal:', `  ${lineFor(env)}`];
}
