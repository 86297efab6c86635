/** When a session hears, and how the several things that one event brings make one answer. */
import type { AgentEvent } from '../../../agents/events.js';
import { LIMITS } from '../../../shared/limits.js';
import type { Hook } from '../effects.js';
import type { View } from '../model.js';
import { type Due, noteKey, toldTo } from '../told/told.js';
import type { Reply } from './compose.js';

export const BRIEFED = noteKey('model', 'briefing');

/** Whether news follows this event within the turn. */
export function isFollowedByNews({ settings }: View, { type }: AgentEvent): boolean {
  return settings['edit-notes'] === 'on' && (type === 'edit-end' || type === 'shell-end');
}

/** It stays due until it is told, so what misses this event's answer comes with a later one. */
export function dueAfter(view: View, { session, event }: Hook): Due | undefined {
  if (event.subagent !== undefined) return undefined;
  if (isFollowedByNews(view, event)) return 'news';
  const wantsBriefing = event.type === 'prompt' && view.settings.mode === 'autonomous';
  return wantsBriefing && !toldTo(view.told, session).noted.has(BRIEFED) ? 'briefing' : undefined;
}

export function isDue(view: View, { session, event }: Hook, what: Due): boolean {
  return event.subagent === undefined && toldTo(view.told, session).due.includes(what);
}

/** A note that does not fit beside the news is left out whole, and so is still to be told. */
export function withNote(reply: Reply | undefined, note: Reply | undefined): Reply | undefined {
  if (!reply || !note) return reply ?? note;
  const context = [reply.answer.context, note.answer.context].filter(Boolean).join('\n');
  if (context.length > LIMITS.noticeLength) return reply;
  const line = [reply.answer.line, note.answer.line].filter(Boolean).join('\n');
  const [first = {}, second = {}] = [reply.heard, note.heard];
  return {
    answer: { ...reply.answer, context: context || undefined, line: line || undefined },
    heard: {
      ...first,
      noted: [...(first.noted ?? []), ...(second.noted ?? [])],
      done: [...(first.done ?? []), ...(second.done ?? [])],
      onReceipt: [...(first.onReceipt ?? []), ...(second.onReceipt ?? [])],
    },
  };
}
