/** Which files a prompt names. */
import { isRepositoryPath, parentOf } from '../../../shared/paths.js';
import { boundedCovers } from '../../../shared/patterns/covers.js';

/** How surely a prompt means a file. Higher is surer. */
export const MENTION = { none: 0, folder: 1, name: 2, path: 3 };

const WORD = /[\p{L}\p{M}\p{N}_.+/-]+/gu;
const SPLITS_WORDS = /[ !#$%&'(),;=@[\]^{}~]/;
/** Scripts without spaces run a file's name into the words around it. */
const ASCII_WORD = /[\w.+/-]+/g;
/** No path is that deep, and each ending of a word is kept. */
const MOST_SEGMENTS = 20;
const MOST_TRIED_ON_CLAIMS = 20;

/** "/repo/src/a.ts." may mean "repo/src/a.ts" or "src/a.ts". */
function endingsOf(word: string): string[] {
  const segments = word.split('/').filter(Boolean).slice(-MOST_SEGMENTS);
  const endings = segments.map((_, index) => segments.slice(index).join('/'));
  return endings.map((ending) => (ending.endsWith('.') ? ending.slice(0, -1) : ending));
}

export class Mentions {
  private readonly covers = boundedCovers();
  private readonly text: string;
  private readonly words: Set<string>;
  /** The words with a slash, as which alone a folder is told from an ordinary word. */
  private readonly paths: Set<string>;
  private readonly triedOnClaims: string[];

  constructor(prompt: string) {
    this.text = prompt.replaceAll('\\', '/');
    const words = [...new Set([WORD, ASCII_WORD].flatMap((word) => this.text.match(word) ?? []))];
    this.words = new Set(words.flatMap(endingsOf));
    this.paths = new Set(words.filter((word) => word.includes('/')).flatMap(endingsOf));
    this.triedOnClaims = [...this.paths].filter(isRepositoryPath).slice(0, MOST_TRIED_ON_CLAIMS);
  }

  ofFile(path: string): number {
    if (this.words.has(path) || this.hasOddPath(path)) return MENTION.path;
    if (this.words.has(path.slice(path.lastIndexOf('/') + 1))) return MENTION.name;
    return this.paths.has(parentOf(path)) ? MENTION.folder : MENTION.none;
  }

  ofPattern(pattern: string): number {
    return this.triedOnClaims.some((path) => this.covers(pattern, path))
      ? MENTION.name
      : this.ofFile(pattern);
  }

  /** A path with a space or a bracket in it is several words. Its first one is a cheap test. */
  private hasOddPath(path: string): boolean {
    const at = path.search(SPLITS_WORDS);
    if (at < 0) return false;
    const first = endingsOf(path.slice(0, at))[0];
    return (first === undefined || this.words.has(first)) && this.text.includes(path);
  }
}
