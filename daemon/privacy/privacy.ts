/** `unknown`: the rules cannot be read. It hides and is reported, but is no reason to let go. */
export type Verdict = 'visible' | 'hidden' | 'unknown';

export interface Privacy {
  /** For each of `paths`, under the rules as they are now. Verdicts are cached. */
  judge(paths: Iterable<string>): Promise<(path: string) => Verdict>;
  /** Those of `paths` that are not `visible`. */
  hidden(paths: Iterable<string>): Promise<Set<string>>;
  /** The rule that hides `path`, and the file that it is in, in words. */
  explain(path: string): Promise<string | undefined>;
}
