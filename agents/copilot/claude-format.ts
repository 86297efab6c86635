/** Copilot CLI runs the hooks in a project's Claude Code settings, with payloads of a third shape. */
import { objectOf, type Payload, textOf } from '../common/payload.js';

const EVENTS = new Map([
  ['UserPromptSubmit', 'userPromptSubmitted'],
  ['PreToolUse', 'preToolUse'],
  ['PostToolUse', 'postToolUse'],
  ['PostToolUseFailure', 'postToolUseFailure'],
  ['PreCompact', 'preCompact'],
  ['Stop', 'agentStop'],
  ['SessionEnd', 'sessionEnd'],
]);

const TOOLS = new Map([
  ['Write', 'create'],
  ['Edit', 'edit'],
  ['Read', 'view'],
  ['Bash', 'bash'],
]);

/** Claude Code sends no timestamp. Should it start to, its transcripts still tell it apart. */
export function isClaudeFormat(payload: Payload): boolean {
  if (!payload.hook_event_name || !payload.timestamp) return false;
  return !payload.transcript_path || textOf(payload.transcript_path).endsWith('events.jsonl');
}

/** The same event as Copilot's own hooks get it. */
export function fromClaudeFormat(payload: Payload): { name: string; payload: Payload } {
  const tool = textOf(payload.tool_name);
  return {
    name: EVENTS.get(textOf(payload.hook_event_name)) ?? '',
    payload: {
      sessionId: payload.session_id,
      agentId: payload.agent_id,
      parentAgentId: payload.parent_agent_id,
      cwd: payload.cwd,
      prompt: payload.prompt,
      stop_hook_active: payload.stop_hook_active,
      toolName: TOOLS.get(tool) ?? tool,
      toolArgs: payload.tool_input,
      toolResult: { resultType: objectOf(payload.tool_result).result_type },
    },
  };
}
