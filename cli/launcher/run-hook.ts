/** A hook without curl, and the cold path. Loads no library: a hook pays for every millisecond. */
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { readHook } from '../../agents/adapters.js';
import type { AgentEvent } from '../../agents/events.js';
import { PROBE_SESSION } from '../../agents/settings/define-installer.js';
import { codeOf } from '../../shared/errors.js';
import { hasJustFailedToStart, spawnDaemon } from '../../shared/node/daemon-process.js';
import { type Home, homeOf } from '../../shared/node/home.js';
import { probeReceipt, readPayload, refusalOf } from '../../shared/node/hook-payload.js';
import { markUnanswered, REPLACE_FLAG, seemsHung } from '../../shared/node/hung-daemon.js';
import { readDaemonPid } from '../../shared/node/pid-file.js';
import { findAgentProcess } from '../../shared/node/processes.js';
import { HOOK_SECONDS, post } from '../../shared/node/socket.js';
import { type SpoolEntry, spool } from '../../shared/node/spool.js';
import { escapeUnits } from '../../shared/text.js';
import { SECOND } from '../../shared/timing.js';
import { printAndExit } from './print-and-exit.js';

/**
 * However slowly Node started, a payload that is waiting is still read and handed on. A machine
 * that was slow to start it is slow to do that too, so the least wait grows with the start-up.
 */
const MIN_WAIT = Math.max(50, Math.round(process.uptime() * SECOND));

export interface HookCall {
  agent: string;
  eventName: string | undefined;
  /** The process that ran the hook. */
  parent: number;
  /** The built files, from which to start a daemon. */
  dist: string;
}

function timeLeft(): number {
  const allowed = (Number(process.env.RUNI_HOOK_TIMEOUT) || HOOK_SECONDS) * SECOND;
  return Math.max(MIN_WAIT, Math.round(allowed - process.uptime() * SECOND));
}

/** Undefined when no daemon took the event. */
async function askDaemon(
  home: Home,
  call: HookCall,
  payload: unknown,
): Promise<string | undefined> {
  const { agent, eventName = '', parent } = call;
  const path = `/hook?${new URLSearchParams({ agent, event: eventName, parent: String(parent) })}`;
  try {
    const reply = await post(home, { path, body: JSON.stringify(payload), timeout: timeLeft() });
    return reply.status === 200 ? reply.body : '';
  } catch (error) {
    if (codeOf(error) !== 'ABORT_ERR') return undefined;
    // A daemon that is only slow has the event in its socket.
    noteSilence(home, call.dist);
    return '';
  }
}

function noteSilence(home: Home, dist: string): void {
  markUnanswered(home);
  if (!seemsHung(home, Date.now())) return;
  const options = { detached: true, stdio: 'ignore', windowsHide: true } as const;
  spawn(process.execPath, [join(dist, 'hook.cjs'), REPLACE_FLAG], options).unref();
}

function leaveForDaemon(home: Home, dist: string, entry: SpoolEntry<AgentEvent>): void {
  try {
    spool(home, entry);
  } finally {
    const isNeeded = readDaemonPid(home) === undefined && !hasJustFailedToStart(home, entry.at);
    if (isNeeded) spawnDaemon(home, dist, process.env);
  }
}

/** Whether prompts may be kept is the daemon's to decide, and no word of a command ever is. */
function withoutText(event: AgentEvent): AgentEvent {
  if (event.type === 'prompt') return { ...event, opening: undefined, text: undefined };
  return event.type === 'shell-end' ? { ...event, reads: undefined } : event;
}

async function answer(call: HookCall): Promise<string> {
  const home = homeOf();
  const at = Date.now();
  let payload: unknown;
  let event: AgentEvent | undefined;
  try {
    const giveUp = setTimeout((): unknown => process.stdin.destroy(), timeLeft());
    payload = await readPayload(process.stdin);
    clearTimeout(giveUp);
    event = readHook(call.agent, call.eventName || undefined, payload)?.event;
  } catch (error) {
    leaveForDaemon(home, call.dist, { at, refused: refusalOf(call.agent, error) });
  }
  if (!event) return '';
  const reply = await askDaemon(home, call, payload);
  if (reply !== undefined) return reply;
  if (event.session === PROBE_SESSION) return probeReceipt('launcher');
  const agentProcess = findAgentProcess(call.parent);
  leaveForDaemon(home, call.dist, { at, event: withoutText(event), agentProcess });
  return '';
}

/** Cursor, which runs Claude Code's hooks too, blocks a tool when a hook prints no JSON. */
function silenceFor(agent: string): string {
  return agent === 'cursor' || (agent === 'claude' && process.env.CURSOR_VERSION) ? '{}' : '';
}

/** PowerShell may pass output through a code page, which only ASCII survives. */
function inAscii(json: string): string {
  return json.replace(/[\x7f-\uffff]/g, escapeUnits);
}

/** Prints one JSON object or nothing, and ends the process with 0 whatever happens. */
export function runHook(call: HookCall): Promise<void> {
  const answered = answer(call).catch((): string => '');
  return printAndExit(answered.then((json) => inAscii(json) || silenceFor(call.agent)));
}
