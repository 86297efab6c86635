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

/** Common languages that doctor names as not covered. */
const OTHERS = new Map(
  Object.entries({
    c: 'C',
    cc: 'C++',
    cpp: 'C++',
    cs: 'C#',
    dart: 'Dart',
    ex: 'Elixir',
    java: 'Java',
    kt: 'Kotlin',
    php: 'PHP',
    rb: 'Ruby',
    rs: 'Rust',
    scala: 'Scala',
    svelte: 'Svelte',
    swift: 'Swift',
    vue: 'Vue',
  }),
);

export interface Coverage {
  covered: string[];
  others: string[];
}

export function extensionOf(path: string): string {
  return /\.([^./]+)$/.exec(path)?.[1] ?? '';
}

export function coveredLanguageOf(path: string): CoveredLanguage | undefined {
  const language = byExtension.get(extensionOf(path));
  // Go builds nothing there, and its tests keep broken code in it on purpose.
  return language === 'Go' && /(?:^|\/)testdata\//.test(path) ? undefined : language;
}

/** A module's key is its path without the ending, which files of two languages can have in common. */
export function shareNames(a: string, b: string): boolean {
  const [first, second] = [a, b].map((path) =>
    coveredLanguageOf(path)?.replace('JavaScript', 'TypeScript'),
  );
  return first === second;
}

export function coverageOf(paths: string[]): Coverage {
  const extensions = [...new Set(paths.map(extensionOf))];
  const among = (languages: ReadonlyMap<string, string>): string[] =>
    [...new Set(extensions.flatMap((extension) => languages.get(extension) ?? []))].sort();
  return { covered: among(byExtension), others: among(OTHERS) };
}
