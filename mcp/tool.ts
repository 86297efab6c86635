import type { z } from 'zod';
import type { Call, Caller } from '../shared/local-api.js';

export interface ToolContext {
  call: Call;
  here: { cwd: string; caller: Caller };
}

export interface ToolAnswer {
  /** For the model: short, with other people's words quoted. */
  text: string;
  /** The same answer, complete, as `--json` prints it. */
  data: object;
  /** For a model that reads both: `data` without the long parts that `text` has. */
  besideText?: object;
  /** The daemon answered, but the tool did not do its job. */
  failed?: boolean;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  title: string;
  description: string;
  input: Input;
  hints: { readOnlyHint: boolean; idempotentHint: boolean };
  /** Clients are told to ask first, and it never guesses between a session's worktrees. */
  changesFiles?: boolean;
  run(input: z.infer<Input>, context: ToolContext): Promise<ToolAnswer>;
}

/** Only ties the type of `run` to the schema. */
export function defineTool<Input extends z.ZodObject>(tool: Tool<Input>): Tool {
  return tool;
}
