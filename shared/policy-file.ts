/** Reads the text of `.runi.json`. */

import {
  findNodeAtLocation,
  getNodeValue,
  type JSONPath,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import { z } from 'zod';
import { parseDuration } from './duration.js';
import { messageOf } from './errors.js';
import { LIMITS } from './limits.js';
import { pitfallsOf } from './patterns/pitfalls.js';
import { resolvePattern } from './patterns/resolve.js';
import { DEFAULT_POLICY, POLICY_FILE, type Policy } from './policy.js';
import type { Problem } from './status.js';
import { inert, quoted } from './text.js';

/** What git allows in no branch's name. */
const NOT_IN_A_BRANCH = /[[~^: ]|\.\.|^\/|\/$/;

/** A text that `read` takes, or else refuses with the reason. */
function textAs(read: (typed: string) => string): z.ZodType<string, string> {
  return z.string().transform((typed, context) => {
    try {
      return read(typed);
    } catch (error) {
      context.addIssue(messageOf(error));
      return z.NEVER;
    }
  });
}

function readPattern(typed: string): string {
  const resolved = resolvePattern(typed);
  const [pitfall] = pitfallsOf([typed]);
  if (pitfall) throw new Error(pitfall);
  return resolved;
}

function readBranchPattern(typed: string): string {
  const resolved = readPattern(typed);
  if (NOT_IN_A_BRANCH.test(typed)) throw new Error(`No branch's name can match ${quoted(typed)}.`);
  return resolved;
}

function patternsOf(what: 'branch' | 'path', meaning: string): z.ZodType<string[] | undefined> {
  const pattern = textAs(what === 'branch' ? readBranchPattern : readPattern);
  return z.array(pattern).max(LIMITS.policyPatterns).optional().describe(meaning);
}

const command = z.string().trim().min(1);
const duration = textAs((typed) => {
  parseDuration(typed);
  return typed;
});

export const policySchema = z.strictObject({
  $schema: z.string().optional(),
  integration: patternsOf('branch', 'Branches that work lands in, besides the default branch'),
  bots: patternsOf('branch', 'Branches that are listed last, and never warn or block'),
  skip: patternsOf('branch', 'Branches that are not compared'),
  routine: patternsOf('path', 'Files to which every branch adds lines'),
  try: z
    .strictObject({
      setup: command
        .optional()
        .describe('Installs dependencies, after a manifest or a lockfile has changed'),
      run: command.optional().describe('Builds and tests the project'),
      timeout: duration.optional().describe('For each of the two, such as 10m'),
    })
    .optional(),
  regenerate: z
    .record(textAs(readPattern), command)
    .optional()
    .describe('For each generated file, the command that makes it anew'),
});

/** With a problem, the policy is the default one. */
export interface ReadPolicy {
  policy: Policy;
  problem?: Problem;
}

export function withoutPolicy(cause: string): ReadPolicy {
  const message = `Runi uses its defaults in place of ${POLICY_FILE}: ${cause.replace(/\.?$/, '.')}`;
  return { policy: DEFAULT_POLICY, problem: { message, fix: 'Correct it on the default branch.' } };
}

export function parsePolicy(text: string): ReadPolicy {
  if (text.length > LIMITS.policyLength)
    return withoutPolicy(`it has more than ${LIMITS.policyLength} characters`);
  if ((text.match(/[[{]/g)?.length ?? 0) > LIMITS.policyPatterns)
    return withoutPolicy(`it opens more than ${LIMITS.policyPatterns} brackets`);
  if (text.includes('\0')) return withoutPolicy('it is not UTF-8 text');
  const faultAt = (offset: number, cause: string): ReadPolicy =>
    withoutPolicy(`line ${text.slice(0, offset).split('\n').length}: ${inert(cause)}`);
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error)
    return faultAt(error.offset, `it is not valid JSON (${printParseErrorCode(error.error)})`);
  if (!root) return { policy: DEFAULT_POLICY };

  const parsed = policySchema.safeParse(getNodeValue(root));
  if (parsed.success) return { policy: { ...DEFAULT_POLICY, ...parsed.data } as Policy };
  const issue = parsed.error.issues[0] as z.core.$ZodIssue;
  const unknown = issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [];
  const node = findNodeAtLocation(root, [...issue.path, ...unknown] as JSONPath);
  const key = issue.code === 'invalid_type' && issue.path.join('.');
  return faultAt((node ?? root).offset, key ? `${key}: ${issue.message}` : issue.message);
}
