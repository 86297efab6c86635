import type { Adapter } from '../adapter.js';
import { envelopeReader } from '../common/envelope.js';
import {
  editOf,
  objectOf,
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
import { nestedReply } from '../common/reply.js';
import type { Answer, Happening } from '../events.js';

export const EDIT_TOOLS = ['write_file', 'replace'];
export const SHELL_TOOL = 'run_shell_command';
export const READ_TOOL = 'read_file';
const HEARING_EVENTS = ['SessionStart', 'BeforeAgent', 'AfterTool'];
const TRANSCRIPT = /[/\\]chats[/\\]session-[\w-]+\.jsonl?$/;
/** A headless run puts what the start hooks said in front of the prompt. */
const START_CONTEXT = /^<hook_context>.*?<\/hook_context>/s;

function toolCall(phase: Phase, payload: Payload): Happening | undefined {
  const { cwd, tool_input: input } = payload;
  const tool = textOf(payload.tool_name);
  if (tool === SHELL_TOOL) return shellOf(phase, { input, cwd });
  if (tool === READ_TOOL) return readOf(phase, input, cwd);
  if (!EDIT_TOOLS.includes(tool) || objectOf(payload.tool_response).error) return undefined;
  return editOf(phase, { tool, targets: targetOf(input), cwd });
}

function happeningOf(name: string, payload: Payload): Happening | undefined {
  switch (name) {
    case 'SessionStart':
      return startOf(payload.source);
    case 'BeforeAgent':
      return promptOf(textOf(payload.prompt).replace(START_CONTEXT, ''));
    case 'BeforeTool':
      return toolCall('start', payload);
    case 'AfterTool':
      return toolCall('end', payload);
    case 'PreCompress':
      // The automatic trigger fires before every model request, whether or not it compresses.
      return payload.trigger === 'manual' ? { type: 'compact' } : undefined;
    case 'AfterAgent':
      return stopOf(payload);
    case 'SessionEnd':
      return { type: 'end', cleared: payload.reason === 'clear' };
    default:
      return undefined;
  }
}

function reply(name: string, answer: Answer): object | undefined {
  if (!answer.deny) return nestedReply(name, answer);
  return { ...nestedReply(name, { line: answer.line }), decision: 'deny', reason: answer.deny };
}

export const gemini: Adapter = {
  name: 'gemini',
  wrote: (payload: Payload): boolean => TRANSCRIPT.test(textOf(payload.transcript_path)),
  read: envelopeReader({ agent: 'gemini', happeningOf, hearing: HEARING_EVENTS, reply }),
};
