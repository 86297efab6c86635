/** A hook without curl, and the cold path. Loads no library: a hook pays for every millisecond. */
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { readHook } from '../../agents/adapters.js';
import { type AgentEvent, withoutText } from '../../agents/events.js';
import { PROBE_SESSION } from '../../agents/settings/define-installer.js';
import { codeOf } from '../../shared/errors.js';
import { hasJustFailedToStart, spawnDaemon } from '../../shared/node/daemon-process.js';
import { type Home, homeOf } from '../../shared/node/home.js';
import { probeReceipt, readPayload, refusalOf } from '../../shared/node/hook-payload.js';
import {
  markUnanswered,
  REPLACE_FLAG,
  replaceIfHung,
  seemsHung,
} from '../../shared/node/hung-daemon.js';
import { readDaemonPid } from '../../shared/node/pid-file.js';
import { findAgentProcess } from '../../shared/node/processes.js';
import { HOOK_SECONDS, post } from '../../shared/node/socket.js';
import { removeNote, type SpoolEntry, spool } from '../../shared/node/spool.js';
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

const TIME_ALLOWED = (Number(process.env.RUNI_HOOK_TIMEOUT) || HOOK_SECONDS) * SECOND;

function timeLeft(): number {
  return Math.max(MIN_WAIT, Math.round(TIME_ALLOWED - process.uptime() * SECOND));
}

/** Undefined when no daemon took the event. */
async function askDaemon(
  home: Home,
  call: HookCall,
  payload: unknown,
): Promise<string | undefined> {
  const { agent, eventName = '', parent } = call;
  const path = `/hook?${new URLSearchParams({ agent, event: eventName, parent: String(parent) })}`;
  const body = JSON.stringify(payload);
  let isSent = false;
  const onSend = (): void => {
    isSent = true;
  };
  try {
    const reply = await post(home, { path, body, timeout: timeLeft(), onSend });
    return reply.status === 200 ? reply.body : '';
  } catch (error) {
    if (codeOf(error) !== 'ABORT_ERR') return undefined;
    noteSilence(home, call.dist);
    return isSent ? '' : undefined;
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

function spoolEvent(home: Home, call: HookCall, event: AgentEvent, at: number): void {
  const agentProcess = findAgentProcess(call.parent);
  leaveForDaemon(home, call.dist, { at, event: withoutText(event), agentProcess });
}

async function readInput(call: HookCall): Promise<{ payload: unknown; event?: AgentEvent }> {
  const giveUp = setTimeout((): unknown => process.stdin.destroy(), timeLeft());
  const payload = await readPayload(process.stdin);
  clearTimeout(giveUp);
  return { payload, event: readHook(call.agent, call.eventName || undefined, payload)?.event };
}

async function answer(call: HookCall): Promise<string> {
  const home = homeOf();
  const at = Date.now();
  const input = await readInput(call).catch((error: unknown): undefined => {
    leaveForDaemon(home, call.dist, { at, refused: refusalOf(call.agent, error) });
  });
  if (!input?.event) return '';
  const reply = await askDaemon(home, call, input.payload);
  if (reply !== undefined) return reply;
  if (input.event.session === PROBE_SESSION) return probeReceipt('launcher');
  spoolEvent(home, call, input.event, at);
  return '';
}

async function spoolUnread(home: Home, call: HookCall): Promise<void> {
  // The hook began one deadline before this process did.
  const at = Math.round(Date.now() - process.uptime() * SECOND - TIME_ALLOWED);
  const input = await readInput(call).catch((error: unknown): undefined => {
    // With nothing left to read, the daemon has the payload.
    if (!process.stdin.readableDidRead) return;
    leaveForDaemon(home, call.dist, { at, refused: refusalOf(call.agent, error) });
  });
  if (input?.event && input.event.session !== PROBE_SESSION) {
    spoolEvent(home, call, input.event, at);
  }
}

/** Runs on after the hook with this `pid` has run out of time and ended. */
export async function finishLateHook(call: HookCall, pid: string): Promise<void> {
  const home = homeOf();
  try {
    await spoolUnread(home, call);
  } finally {
    // The agent may keep it open.
    process.stdin.destroy();
    removeNote(home, pid);
    await replaceIfHung(home, call.dist);
  }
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
