/** How a `breaks` finding is read out. */
import type { FindingStatus } from '../status.js';
import { counted } from '../text.js';

type Quote = (text: string) => string;
export type Break = Pick<
  FindingStatus,
  | 'path'
  | 'otherPath'
  | 'reason'
  | 'actor'
  | 'symbol'
  | 'successor'
  | 'signatures'
  | 'verb'
  | 'more'
  | 'lines'
  | 'otherLines'
>;

const PLAIN_NAME = /^[\p{L}\p{N}_$#.]{1,80}$/u;

/** A name from source code. Anything but a plain identifier is set off like any other text. */
export function identifier(name: string, quote: Quote): string {
  return PLAIN_NAME.test(name) ? name : quote(name);
}

/** The use, and then what became of its definition. `names` stand for the two sides. */
export function breakSentence(finding: Break, names: [string, string], quote: Quote): string {
  const { path, otherPath = path, reason, actor = 0, symbol, verb = 'uses', more } = finding;
  if (reason === 'trial')
    return `${quote(path)} or another changed file: a trial of the merge fails, between ${names.join(' and ')}, though each side passes alone`;
  const [definer] = actor === 0 ? names : names.toReversed();
  const [definedIn, usedIn] = actor === 0 ? [path, otherPath] : [otherPath, path];
  const line = (actor === 0 ? finding.otherLines : finding.lines)?.[0]?.[0];
  const use = `${quote(usedIn)}${line ? ` line ${line}` : ''}`;
  const rest = more ? ` (and ${counted(more, 'more name')})` : '';
  const where = quote(definedIn);
  const { successor, signatures } = finding;
  if (verb === 'imports module') {
    const fate = successor ? `moved to ${quote(successor)}` : reason;
    return `${use} imports ${symbol ? quote(symbol) : where}, which ${definer} ${fate}${rest}`;
  }
  const name = symbol ? identifier(symbol, quote) : 'a name';
  const how = signatures ? ` from ${quote(signatures[0])} to ${quote(signatures[1])}` : '';
  const removed = successor ? `replaced with ${identifier(successor, quote)} in` : 'removed from';
  switch (reason) {
    case 'type-only':
      return `${use} ${verb} ${name}, whose import ${definer} made type-only${rest}`;
    case 'duplicate':
      return `${use} defines ${name}, which ${definer} also added to ${where}${rest}`;
    case 'signature':
      return `${use} calls ${name}, whose signature ${definer} changed${how} in ${where}${rest}`;
    case 'moved':
      return `${use} ${verb} ${name}, which ${definer} moved out of ${where}${rest}`;
    default:
      return `${use} ${verb} ${name}, which ${definer} ${removed} ${where}${rest}`;
  }
}
