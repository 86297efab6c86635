import type { Mode } from '../../shared/settings.js';
import { launcherCommand } from '../settings/commands.js';
import { hookedTools } from '../settings/hook-table.js';
import { OWN_FILE_MARK } from '../settings/own-file.js';
import { EDIT_TOOLS, READ_TOOL, RUNI_TOOL_PREFIX, SHELL_TOOL } from './adapter.js';

/**
 * The plugin that setup writes. It runs inside OpenCode, imports nothing of Runi's, and only
 * carries events to the launcher, so it works on across upgrades and after Runi is deleted.
 */
export function pluginSource(launcher: string, mode: Mode): string {
  const writingTools = [...EDIT_TOOLS, SHELL_TOOL];
  return `// ${OWN_FILE_MARK}
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';

const HOOK = ${JSON.stringify(launcherCommand(launcher, 'hook', 'opencode'))};
const WRITING_TOOLS = ${JSON.stringify(writingTools)};
const ANSWERED_TOOLS = ${JSON.stringify(hookedTools(mode, writingTools, READ_TOOL))};
const RUNI_TOOL_PREFIX = ${JSON.stringify(RUNI_TOOL_PREFIX)};
const SESSION_EVENTS = ['session.idle', 'session.compacted', 'session.deleted'];

function runHook(event, payload) {
  return new Promise((resolve) => {
    const options = { timeout: 5000, killSignal: 'SIGKILL', windowsHide: true };
    const done = (_error, stdout) => resolve(stdout);
    const { stdin } = execFile(HOOK.command, [...HOOK.args, event], options, done);
    stdin.on('error', () => {});
    stdin.end(JSON.stringify(payload));
  });
}

// A throw from a handler fails the user's prompt or tool call.
function safely(handler) {
  return (...args) => handler(...args).catch(() => undefined);
}

export const RuniPlugin = async ({ client, directory }) => {
  const parents = new Map();

  function rootOf(sessionID) {
    const parent = parents.get(sessionID);
    return parent && (rootOf(parent) ?? parent);
  }

  const ask = safely(async (event, sessionID, fields) => {
    const printed = await runHook(event, { directory, rootSessionID: rootOf(sessionID), ...fields });
    const answer = JSON.parse(printed);
    if (answer.line) toast(answer.line);
    return answer;
  });

  const toast = safely(async (message) => {
    await client.tui.showToast({ body: { message, variant: 'warning' } });
  });

  const beforeTool = safely(async (input, output) => {
    if (!WRITING_TOOLS.includes(input.tool) && !input.tool.startsWith(RUNI_TOOL_PREFIX)) return;
    return ask('tool.execute.before', input.sessionID, { input, output });
  });

  return {
    'chat.message': safely(async (input, output) => {
      const { sessionID } = input;
      const parts = output.parts.filter((part) => part.type === 'text');
      const answer = await ask('chat.message', sessionID, { input, output: { parts } });
      if (!answer?.context) return;
      // Parts are ordered by id, so this one follows the user's last.
      const id = (output.parts.at(-1)?.id ?? 'prt_') + randomUUID().slice(0, 8);
      const part = { id, sessionID, messageID: output.message.id, type: 'text', synthetic: true };
      output.parts.push({ ...part, text: answer.context });
    }),

    'tool.execute.before': async (input, output) => {
      const answer = await beforeTool(input, output);
      // The one throw: the guard's refusal, which only "runi config guard deny" turns on.
      if (answer?.deny) throw new Error(answer.deny);
    },

    'tool.execute.after': safely(async (input, output) => {
      if (!ANSWERED_TOOLS.includes(input.tool)) return;
      const answer = await ask('tool.execute.after', input.sessionID, { input });
      if (answer?.context) output.output += '\\n\\n' + answer.context;
    }),

    event: safely(async ({ event: { type, properties } }) => {
      const { info, sessionID = info?.id } = properties;
      if (type.startsWith('session.') && info?.parentID) parents.set(sessionID, info.parentID);
      if (SESSION_EVENTS.includes(type)) await ask(type, sessionID, { properties: { sessionID } });
    }),
  };
};
`;
}
