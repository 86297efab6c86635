import { type CoveredLanguage, coveredLanguageOf } from '../shared/names/languages.js';
import { go } from './go/index.js';
import type { Language } from './language.js';
import { python } from './python/index.js';
import { typescript } from './typescript/index.js';

const LANGUAGES: Record<CoveredLanguage, Language> = {
  TypeScript: typescript,
  JavaScript: typescript,
  Python: python,
  Go: go,
};

export function languageOf(path: string): Language | undefined {
  const name = coveredLanguageOf(path);
  return name && LANGUAGES[name];
}
