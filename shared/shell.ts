import { quote } from 'shlex';

/** A command that acts on `directory`, whichever terminal it is pasted into. */
export function inDirectory(directory: string, command: string): string {
  return `cd ${quote(directory)} && ${command}`;
}
