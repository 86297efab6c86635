/** A grammar lags behind its language, and rejects some valid code. What parses around that is used. */
import type { Outline } from './language.js';
import type { Syntax } from './syntax.js';

/** By its indentation. To recover from an error, the parser may take in the statements that follow. */
function hasSwallowedNext({ preamble, text }: Syntax): boolean {
  const indentation = preamble.slice(preamble.lastIndexOf('\n') + 1).search(/\S|$/);
  return new RegExp(`\\n[ \\t]{0,${indentation}}[\\w@]`).test(text);
}

/** Whether the error ends within a node that `definesNothing` inside it, such as a function with its body. */
export function isContained(
  error: Syntax,
  definesNothing: (node: Syntax, below: Syntax[]) => boolean,
): boolean {
  const path = [...error.ancestors, error];
  const at = path.findIndex((node, index) => definesNothing(node, path.slice(index + 1)));
  const around = path[at];
  const isPlaced = path.slice(0, at).every(({ type }) => type !== 'ERROR');
  return around !== undefined && isPlaced && !hasSwallowedNext(around);
}

/** The arguments of a call that has an error in it or beside it may be miscounted. */
export function forgetArgumentsAt(errors: Syntax[], { references }: Outline): void {
  const lines = new Set<number>();
  for (const error of errors) {
    for (let line = error.line; line <= error.lastLine; line++) lines.add(line);
    for (const { type, line } of error.ancestors) if (type === 'call_expression') lines.add(line);
  }
  for (const reference of references)
    if (lines.has(reference.line)) reference.arguments = undefined;
}
