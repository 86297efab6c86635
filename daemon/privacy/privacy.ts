export interface Privacy {
  /** Those of `paths` that any rule hides, under the rules as they are now. Verdicts are cached. */
  hidden(paths: Iterable<string>): Promise<Set<string>>;
  /** The rule that hides `path`, and the file that it is in, in words. */
  explain(path: string): Promise<string | undefined>;
}
