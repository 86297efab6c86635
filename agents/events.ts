/** All that the daemon knows of any agent's hooks. Nothing else of a payload is kept. */

export type Happening =
  | { type: 'start'; source: 'new' | 'resume' | 'clear' }
  /** The model has lost, or is about to lose, what it was told. */
  | { type: 'compact' }
  | {
      type: 'prompt';
      /** Absent for a prompt that no person wrote. */
      opening?: string;
      /** Searched for the names of files, and never stored. */
      text?: string;
    }
  /** Paths are absolute. */
  | { type: 'read'; reads: string[] }
  | { type: 'subagent-start' }
  /** Paths are absolute. `edit-end` is sent only for an edit that succeeded. */
  | {
      type: 'edit-start' | 'edit-end';
      tool: string;
      paths: string[];
      /** Tells one edit that two registrations report from two edits. */
      call?: string;
      /** It came by another client's hook, and may also come by the agent's own, with no `call`. */
      borrowed?: true;
      /** The shell call that turned out to be this edit, and has no end event of its own. */
      endsShell?: string;
    }
  /** `call` pairs the two where the agent has an id for it. A failure is an end too. */
  | { type: 'shell-start'; call?: string }
  /** `reads` are words of the command that may be files which it printed. They are never stored. */
  | { type: 'shell-end'; call?: string; reads?: string[] }
  /** No tool call is under way any more, not even one that was refused and had no end event. */
  | { type: 'tools-done' }
  /** The start of a call to one of Runi's MCP tools. The client gives the server the same `call`. */
  | { type: 'activity'; call?: string }
  /**
   * The end of a turn or, with `subagent`, of that subagent. It `canGoOn` where the client takes
   * `goOn` for an answer, and no hook has made this turn go on before.
   */
  | { type: 'stop'; canGoOn?: boolean }
  | { type: 'end'; cleared: boolean };

export type AgentEvent = Happening & {
  agent: string;
  /** The agent's own id. A subagent's events carry its parent's. */
  session: string;
  subagent?: string;
  cwd: string;
  /** Whether `context` in the answer to this event reaches the model. */
  hears: boolean;
  /** The agent's process outlives its sessions and no end event comes, so only idleness ends it. */
  endsSilently?: true;
};

export interface Answer {
  /** For the model. */
  context?: string;
  /** For the person. */
  line?: string;
  /** Refuses the edit, with this reason for the model. */
  deny?: string;
  /** Keeps the turn from ending, with this reason for the model. */
  goOn?: string;
}

/** For the spool. Whether prompts may be kept is the engine's to decide, and no word of a command ever is. */
export function withoutText(event: AgentEvent): AgentEvent {
  if (event.type === 'prompt') return { ...event, opening: undefined, text: undefined };
  return event.type === 'shell-end' ? { ...event, reads: undefined } : event;
}
