export interface Install {
  node: string;
  dist: string;
}

/** The text of each file in `~/.runi/bin`, by its name. */
export type LauncherFiles = Record<string, string>;
