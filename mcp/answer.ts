/** What all tools share: the argument `cwd`, and an answer that names its worktree. */
import { z } from 'zod';
import { RuniError } from '../shared/errors.js';
import type { Call } from '../shared/local-api.js';
import { describePlace, findPlace } from './here.js';
import { failureOf, resultOf, type ToolResult } from './result.js';
import type { Tool } from './tool.js';

export interface Connection {
  call: Call;
  /** The name that the client gave in `initialize`. */
  client: string;
  listRoots(): Promise<string[]>;
}

const id = z.string().optional().catch(undefined);
/** What Codex and Claude Code send along with a call. Their hooks give the same ids. */
const metaSchema = z.object({ sessionId: id, callId: id, 'claudecode/toolUseId': id }).default({});

export function inputOf({ input }: Tool): z.ZodObject {
  return input.extend({ cwd: z.string().optional().describe('Default: your worktree.') });
}

/** One server can outlive a session or serve several, so each call finds its session anew. */
export async function answerCall(
  tool: Tool,
  { cwd: asked, ...values }: { cwd?: string },
  meta: unknown,
  { call, client, listRoots }: Connection,
): Promise<ToolResult> {
  const { sessionId, callId, 'claudecode/toolUseId': toolUseId } = metaSchema.parse(meta);
  // The agent starts the server, and on Windows a process can tell only its own parent.
  const caller = { pid: process.ppid, sessionHint: sessionId };
  const known = {
    cwd: process.cwd(),
    caller,
    call: callId ?? toolUseId,
    asked: asked || undefined,
  };
  let placeLine: string | undefined;
  try {
    const place = await findPlace(call, known, listRoots);
    placeLine = describePlace(place);
    if (tool.changesFiles && place.isGuess && place.others?.length) {
      throw new RuniError('It changes files, so it does not guess.', 'Call it again with cwd.');
    }
    // Finding a session uses up the hook that announced this call, so it is named from here on.
    const named = { ...caller, sessionHint: place.session ?? sessionId };
    const here = { cwd: place.cwd ?? known.cwd, caller: named };
    const answer = await tool.run(values, { call, here });
    return resultOf({ ...answer, text: `${answer.text}\n${placeLine}` }, client);
  } catch (error) {
    return failureOf(error, placeLine);
  }
}
