import { inertLines } from '../shared/text.js';
import { fit } from './fit.js';

/** Code as it is written, inside a fence that it cannot close. */
export function fenced(text: string, room: number): string[] {
  const lines = fit(inertLines(text.trimEnd()).split('\n'), room, (line) => line.slice(0, room));
  const runs = lines.flatMap((line) => line.match(/`+/g) ?? []);
  const fence = '`'.repeat(Math.max(2, ...runs.map(({ length }) => length)) + 1);
  return [fence, ...lines, fence];
}
