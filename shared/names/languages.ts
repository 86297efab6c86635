/** Which files Runi can read as programs. Kept apart from `languages/`, which loads a parser. */
const COVERED = {
  TypeScript: ['ts', 'tsx', 'mts', 'cts'],
  JavaScript: ['js', 'jsx', 'mjs', 'cjs'],
  Python: ['py', 'pyi'],
  Go: ['go'],
} as const;
export type CoveredLanguage = keyof typeof COVERED;

const byExtension = new Map<string, CoveredLanguage>(
  Object.entries(COVERED).flatMap(([language, extensions]) =>
    extensions.map((extension) => [extension, language as CoveredLanguage]),
  ),
);

export function extensionOf(path: string): string {
  return /\.([^./]+)$/.exec(path)?.[1] ?? '';
}

export function coveredLanguageOf(path: string): CoveredLanguage | undefined {
  return byExtension.get(extensionOf(path));
}
