import type { Adapter, Hook } from '../adapter.js';
import { patchTargets } from '../common/patch.js';
import {
  editOf,
  idOf,
  listOf,
  objectOf,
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
import type { Happening } from '../events.js';

export const EDIT_TOOLS = ['write', 'edit', 'multiedit', 'apply_patch'];
export const SHELL_TOOL = 'bash';
export const READ_TOOL = 'read';
export const RUNI_TOOL_PREFIX = 'runi_runi_';
const HEARING_EVENTS = ['chat.message', 'tool.execute.after'];

function toolCall(phase: Phase, payload: Payload): Happening | undefined {
  const input = objectOf(payload.input);
  const tool = textOf(input.tool);
  const args = objectOf(input.args ?? objectOf(payload.output).args);
  const cwd = payload.directory;
  if (tool === SHELL_TOOL) return shellOf(phase, { call: input.callID, input: args, cwd });
  if (tool === READ_TOOL) return readOf(phase, args, cwd);
  if (phase === 'start' && tool.startsWith(RUNI_TOOL_PREFIX)) return { type: 'activity' };
  if (!EDIT_TOOLS.includes(tool)) return undefined;
  const targets = [...targetOf(args), ...patchTargets(args.patchText)];
  return editOf(phase, { tool, targets, cwd, call: input.callID });
}

function typedText(payload: Payload): unknown {
  const parts = listOf(objectOf(payload.output).parts).map(objectOf);
  return parts.find((part) => part.type === 'text' && !part.synthetic)?.text;
}

function happeningOf(name: string, payload: Payload): Happening | undefined {
  switch (name) {
    case 'chat.message':
      return promptOf(typedText(payload), payload.rootSessionID);
    case 'tool.execute.before':
      return toolCall('start', payload);
    case 'tool.execute.after':
      return toolCall('end', payload);
    case 'session.compacted':
      return { type: 'compact' };
    case 'session.idle':
      return { type: 'stop' };
    case 'session.deleted':
      return payload.rootSessionID ? undefined : { type: 'end', cleared: false };
    default:
      return undefined;
  }
}

/** The payload is what a plugin's handler gets, plus `directory` and, in a subagent, `rootSessionID`. */
export const opencode: Adapter = {
  name: 'opencode',

  read(payload: Payload, eventName: string | undefined): Hook | undefined {
    const name = requireEventName(eventName);
    const happening = happeningOf(name, payload);
    if (!happening) return undefined;
    const own = requireSession(objectOf(payload.input ?? payload.properties).sessionID);
    const root = idOf(payload.rootSessionID);
    return {
      event: {
        ...happening,
        agent: 'opencode',
        session: root ?? own,
        subagent: root && own,
        cwd: requireDirectory(payload.directory),
        hears: HEARING_EVENTS.includes(name),
        endsSilently: true,
      },
      reply: ({ context, line, deny }) => spoken({ context, line, deny }),
    };
  },
};
