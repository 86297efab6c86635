import type { Home } from '../shared/node/home.js';
import { launcherPathOf } from '../shared/node/launcher.js';
import type { Mode } from '../shared/settings.js';
import { claudeInstaller } from './claude/installer.js';
import { codexInstaller } from './codex/installer.js';
import { copilotInstaller } from './copilot/installer.js';
import { cursorInstaller } from './cursor/installer.js';
import { geminiInstaller } from './gemini/installer.js';
import type { InstallContext, Installer } from './installer.js';
import { opencodeInstaller } from './opencode/installer.js';

export type { FileChange, InstallContext, Installer } from './installer.js';

export const INSTALLERS: Installer[] = [
  claudeInstaller,
  codexInstaller,
  geminiInstaller,
  copilotInstaller,
  opencodeInstaller,
  cursorInstaller,
];

export function installContextOf(home: Home, mode: Mode): InstallContext {
  return { home: home.user, env: process.env, launcher: launcherPathOf(home), mode };
}
