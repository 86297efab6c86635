import { quoted } from '../text.js';

/** What other tools read as syntax, or what is seldom meant as part of a name. */
const PITFALLS: [shape: RegExp, advice: string][] = [
  [/\{[^}]*,[^}]*\}/, 'braces are plain text, so give one pattern for each choice'],
  [/^!/, 'a leading ! is plain text, and excludes nothing'],
  [/\\/, 'a backslash is plain text here, and / separates directories'],
  [/^\s|\s$|\n/, 'its spaces and line breaks are part of the name'],
];

/** A sentence for each pattern that probably covers less than its author thinks. */
export function pitfallsOf(patterns: string[]): string[] {
  return patterns.flatMap((pattern) => {
    const [, advice] = PITFALLS.find(([shape]) => shape.test(pattern)) ?? [];
    return advice ? [`Check ${quoted(pattern)}: ${advice}.`] : [];
  });
}

const STARS_IN_A_NAME = /(?<=^|\/)\*\*+(?=[^*/])|(?<=[^*/])\*\*+/;
const CHOICE_OF_CHARACTERS = /\[([^\]/]+)\]/;

/** How a pattern is read where other tools read it otherwise, though it may be meant as written. */
function doubtsAbout(pattern: string): string[] {
  const doubts: string[] = [];
  if (STARS_IN_A_NAME.test(pattern)) {
    const read = pattern.replace(new RegExp(STARS_IN_A_NAME, 'g'), '*');
    const deep = pattern.replace(/([^*/])\*\*+/g, '$1*/**').replace(/\*\*+([^*/])/g, '**/*$1');
    doubts.push(
      `is read as ${quoted(read)}, since ** spans directories only between slashes. For any depth, write ${quoted(deep)}`,
    );
  }
  if (CHOICE_OF_CHARACTERS.test(pattern)) {
    const anyOne = pattern.replace(new RegExp(CHOICE_OF_CHARACTERS, 'g'), '?');
    doubts.push(
      `is read as a name with brackets in it. For a choice of characters, give one pattern for each, or write ${quoted(anyOne)}`,
    );
  }
  if (pattern.includes(',') && !pattern.includes('{')) {
    const each = pattern.split(',').map((part) => quoted(part.trim()));
    doubts.push(
      `is read as one name with a comma in it. For several, give each as a pattern of its own: ${each.join(' and ')}`,
    );
  }
  return doubts.map((doubt) => `${quoted(pattern)} ${doubt}.`);
}

/** The pitfalls, and for someone who is trying patterns out, the doubts too. */
export function hintsOn(patterns: string[]): string[] {
  return [...pitfallsOf(patterns), ...patterns.flatMap(doubtsAbout)];
}
