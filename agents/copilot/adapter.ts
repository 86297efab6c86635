import type { Adapter, Hook } from '../adapter.js';
import { patchTargets } from '../common/patch.js';
import {
  editOf,
  idOf,
  objectOf,
  type Payload,
  type Phase,
  promptOf,
  readOf,
  requireDirectory,
  requireEventName,
  requireSession,
  shellOf,
  stopOf,
  targetOf,
  textOf,
} from '../common/payload.js';
import { denial, goingOn, spoken } from '../common/reply.js';
import type { Answer, Happening } from '../events.js';
import { fromClaudeFormat, isClaudeFormat } from './claude-format.js';
import { isFromVsCode, readVsCode } from './vscode.js';

export const EDIT_TOOLS = ['create', 'edit', 'apply_patch'];
export const SHELL_TOOLS = ['bash', 'powershell'];
export const READ_TOOL = 'view';
export const RUNI_TOOL_PREFIX = 'runi-';
const HEARING_EVENTS = ['userPromptSubmitted', 'preToolUse', 'postToolUse'];

function toolCall(phase: Phase, payload: Payload): Happening | undefined {
  const { cwd, toolArgs: input } = payload;
  const tool = textOf(payload.toolName);
  if (SHELL_TOOLS.includes(tool)) return shellOf(phase, { input, cwd });
  if (tool === READ_TOOL) return readOf(phase, input, cwd);
  if (phase === 'start' && tool.startsWith(RUNI_TOOL_PREFIX)) return { type: 'activity' };
  const { resultType = 'success' } = objectOf(payload.toolResult);
  if (!EDIT_TOOLS.includes(tool) || resultType !== 'success') return undefined;
  const targets = [...targetOf(input), ...patchTargets(input)];
  return editOf(phase, { tool, targets, cwd });
}

/** `sessionStart` is of no use: it can follow the first prompt, which starts the session anyway. */
function happeningOf(name: string, payload: Payload): Happening | undefined {
  switch (name) {
    case 'userPromptSubmitted':
      return promptOf(payload.prompt, payload.parentAgentId);
    case 'preToolUse':
      return toolCall('start', payload);
    case 'postToolUse':
      return toolCall('end', payload);
    case 'postToolUseFailure':
      return SHELL_TOOLS.includes(textOf(payload.toolName)) ? shellOf('end', {}) : undefined;
    case 'preCompact':
      return { type: 'compact' };
    case 'agentStop':
      return stopOf(payload);
    case 'sessionEnd':
      return { type: 'end', cleared: false };
    default:
      return undefined;
  }
}

/** Never `allow`: from a hook, that outranks the user's `--deny-tool`. */
function reply(answer: Answer): object | undefined {
  return spoken({
    additionalContext: answer.context,
    ...denial(answer.deny),
    ...goingOn(answer.goOn),
  });
}

function readCli(payload: Payload, name: string): Hook | undefined {
  const happening = happeningOf(name, payload);
  if (!happening) return undefined;
  // In a subagent's events, `sessionId` is the subagent's own.
  const parent = idOf(payload.parentAgentId);
  return {
    event: {
      ...happening,
      agent: 'copilot',
      session: parent ?? requireSession(payload.sessionId),
      subagent: parent && idOf(payload.agentId),
      cwd: requireDirectory(payload.cwd),
      hears: HEARING_EVENTS.includes(name),
    },
    reply,
  };
}

export const copilot: Adapter = {
  name: 'copilot',

  wrote: (payload: Payload): boolean => isFromVsCode(payload) || isClaudeFormat(payload),

  read(payload: Payload, eventName: string | undefined): Hook | undefined {
    if (isFromVsCode(payload)) return readVsCode(payload);
    if (!isClaudeFormat(payload)) return readCli(payload, requireEventName(eventName));
    const translated = fromClaudeFormat(payload);
    const hook = readCli(translated.payload, translated.name);
    if (hook?.event.type === 'edit-start') hook.event.borrowed = true;
    return hook;
  },
};
