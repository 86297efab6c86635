import type { Adapter } from '../adapter.js';
import { envelopeReader } from '../common/envelope.js';
import {
  editOf,
  idOf,
  type Payload,
  type Phase,
  promptOf,
  readOf,
  shellOf,
  startOf,
  stopOf,
  targetOf,
  textOf,
} from '../common/payload.js';
import type { Happening } from '../events.js';

export const EDIT_TOOLS = ['Edit', 'Write', 'MultiEdit', 'NotebookEdit'];
export const SHELL_TOOLS = ['Bash', 'PowerShell'];
export const READ_TOOL = 'Read';
/** As setup registers the server, and as the plugin does. */
export const RUNI_TOOL_PREFIXES = ['mcp__runi__', 'mcp__plugin_runi_runi__'];
const HEARING_EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PostToolUse',
  'PostToolUseFailure',
  'PostToolBatch',
  'SubagentStart',
];

function toolCall(phase: Phase, payload: Payload): Happening | undefined {
  const { cwd, tool_use_id: call, tool_input: input } = payload;
  const tool = textOf(payload.tool_name);
  if (SHELL_TOOLS.includes(tool)) return shellOf(phase, { call, input, cwd });
  if (tool === READ_TOOL) return readOf(phase, input, cwd);
  if (phase === 'start' && RUNI_TOOL_PREFIXES.some((prefix) => tool.startsWith(prefix))) {
    return { type: 'activity', call: idOf(call) };
  }
  if (!EDIT_TOOLS.includes(tool)) return undefined;
  return editOf(phase, { tool, targets: targetOf(input), cwd, call });
}

function happeningOf(name: string, payload: Payload): Happening | undefined {
  switch (name) {
    case 'SessionStart':
      return startOf(payload.source);
    case 'UserPromptSubmit':
      return promptOf(payload.prompt);
    case 'PreToolUse':
      return toolCall('start', payload);
    case 'PostToolUse':
      return toolCall('end', payload);
    case 'PostToolUseFailure':
      // A command that fails may have written files. An edit that fails has not.
      return SHELL_TOOLS.includes(textOf(payload.tool_name)) ? toolCall('end', payload) : undefined;
    case 'PostToolBatch':
      return { type: 'tools-done' };
    case 'SubagentStart':
      return { type: 'subagent-start' };
    case 'SubagentStop':
      // Internal agents have no type, and never started.
      return payload.agent_type === '' ? undefined : { type: 'stop' };
    case 'Stop':
      return stopOf(payload);
    case 'StopFailure':
      return { type: 'stop' };
    case 'SessionEnd':
      return { type: 'end', cleared: payload.reason === 'clear' };
    default:
      return undefined;
  }
}

export const claude: Adapter = {
  name: 'claude',
  read: envelopeReader({ agent: 'claude', happeningOf, hearing: HEARING_EVENTS }),
};
