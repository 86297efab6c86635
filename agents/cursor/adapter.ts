import type { Adapter, Hook } from '../adapter.js';
import {
  editOf,
  listOf,
  type Payload,
  type Phase,
  promptOf,
  readOf,
  requireDirectory,
  requireEventName,
  requireSession,
  shellOf,
  targetOf,
  textOf,
} from '../common/payload.js';
import { spoken } from '../common/reply.js';
import type { Answer, Happening } from '../events.js';

export const EDIT_TOOLS = ['Write', 'StrReplace', 'Delete', 'EditNotebook'];
export const SHELL_TOOL = 'Shell';
export const READ_TOOL = 'Read';
export const RUNI_TOOL_PREFIX = 'MCP:runi_';
const HEARING_EVENTS = ['sessionStart', 'beforeSubmitPrompt', 'postToolUse'];

/** User-level hooks run in `~/.cursor`, and only some payloads have a `cwd`. */
function directoryOf(payload: Payload): unknown {
  return payload.cwd || listOf(payload.workspace_roots)[0];
}

function toolCall(phase: Phase, payload: Payload): Happening | undefined {
  const tool = textOf(payload.tool_name);
  const { tool_use_id: call, tool_input: input } = payload;
  const cwd = directoryOf(payload);
  if (tool === SHELL_TOOL) return shellOf(phase, { call, input, cwd });
  if (tool === READ_TOOL) return readOf(phase, input, cwd);
  if (phase === 'start' && tool.startsWith(RUNI_TOOL_PREFIX)) return { type: 'activity' };
  if (!EDIT_TOOLS.includes(tool)) return undefined;
  return editOf(phase, { tool, targets: targetOf(input), cwd, call });
}

function happeningOf(name: string, payload: Payload): Happening | undefined {
  switch (name) {
    case 'sessionStart':
      return { type: 'start', source: 'new' };
    case 'beforeSubmitPrompt':
      return promptOf(payload.prompt);
    case 'preToolUse':
      return toolCall('start', payload);
    case 'postToolUse':
      return toolCall('end', payload);
    case 'postToolUseFailure':
      return payload.tool_name === SHELL_TOOL ? toolCall('end', payload) : undefined;
    case 'afterFileEdit':
      return editOf('end', {
        tool: 'Write',
        targets: targetOf(payload),
        cwd: directoryOf(payload),
      });
    case 'preCompact':
      return { type: 'compact' };
    case 'stop':
      return { type: 'stop', canGoOn: payload.status === 'completed' && !payload.loop_count };
    case 'sessionEnd':
      return { type: 'end', cleared: false };
    default:
      return undefined;
  }
}

function reply({ context, line, deny, goOn }: Answer): object | undefined {
  if (deny) return spoken({ permission: 'deny', user_message: line, agent_message: deny });
  return spoken({ additional_context: context, followup_message: goOn });
}

export const cursor: Adapter = {
  name: 'cursor',

  wrote: (payload: Payload): boolean => 'cursor_version' in payload || 'workspace_roots' in payload,

  read(payload: Payload, eventName: string | undefined): Hook | undefined {
    // A window with no folder open is in no repository.
    if (Array.isArray(payload.workspace_roots) && !directoryOf(payload)) return undefined;
    const name = requireEventName(payload.hook_event_name ?? eventName);
    const happening = happeningOf(name, payload);
    if (!happening) return undefined;
    return {
      event: {
        ...happening,
        agent: 'cursor',
        session: requireSession(payload.conversation_id ?? payload.session_id),
        cwd: requireDirectory(directoryOf(payload)),
        hears: HEARING_EVENTS.includes(name),
        endsSilently: true,
      },
      reply,
    };
  },
};
