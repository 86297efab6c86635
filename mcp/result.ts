import { messageOf, RuniError } from '../shared/errors.js';
import { LIMITS } from '../shared/limits.js';
import { inert } from '../shared/text.js';
import type { ToolAnswer } from './tool.js';

/** Clients that give the model the structured content in place of the text, or may. */
const STRUCTURE_GOES_TO_MODEL =
  /^(?:claude-code|codex|opencode|copilot|cursor|visual studio code)/i;

/** The most JSON, in characters, that such a client's model is given beside the summary. */
const JSON_FOR_MODEL = 3_000;

const ERROR_LENGTH = 1_000;

export type ToolResult = {
  content: { type: 'text'; text: string }[];
  structuredContent?: Record<string, unknown>;
  isError?: boolean;
};

function fitForModel(data: object): object {
  const json = JSON.stringify(data, (_key, value: unknown) =>
    typeof value === 'string' ? inert(value, LIMITS.pathLength).replaceAll('<', '\\u003c') : value,
  );
  return json.length <= JSON_FOR_MODEL ? JSON.parse(json) : { shortened: true };
}

/** The text is repeated as `summary`, so that it reaches the model whichever part is passed on. */
export function resultOf(
  { text, data, besideText = data, failed }: ToolAnswer,
  client: string,
): ToolResult {
  const structure = STRUCTURE_GOES_TO_MODEL.test(client) ? fitForModel(besideText) : data;
  return {
    content: [{ type: 'text', text }],
    structuredContent: { summary: text, ...structure },
    ...(failed && { isError: true }),
  };
}

/** A failure is a result, not a protocol error, so that the model reads it and can act on it. */
export function failureOf(error: unknown, placeLine?: string): ToolResult {
  const fix = error instanceof RuniError && error.fix ? ` Fix: ${error.fix}` : '';
  const cause = inert(`Runi could not do that. ${messageOf(error)}${fix}`, ERROR_LENGTH);
  const text = placeLine ? `${cause}\n${placeLine}` : cause;
  return { content: [{ type: 'text', text }], isError: true };
}
