const LINES = 100;

/**
 * A hundred lines of TypeScript, with other values on the `replaced` ones. It has to be valid,
 * since a parser spends many times as long on a line that it must recover from.
 */
export function sourceFile(replaced: Record<number, string> = {}): string {
  const line = (number: number): string =>
    `export const v${number} = ${JSON.stringify(replaced[number] ?? number)};\n`;
  return Array.from({ length: LINES }, (_, index) => line(index + 1)).join('');
}
