/** What the daemon and its parsing thread say to each other. */
import type { ChangedFile, FileFacts } from '../../../languages/index.js';

export interface NamesRequest {
  root: string;
  /** For the git processes that the thread starts. */
  environment: NodeJS.ProcessEnv;
  /** The commit that has the unchanged files. */
  base: string | undefined;
  changes: ChangedFile[];
  /** The folder of objects that has uncommitted contents. */
  objects: string;
  /** It is a worktree's own work, which may be half done. */
  isInProgress: boolean;
}

export type NamesAnswer = Map<string, FileFacts>;

export interface Asking {
  id: number;
  request: NamesRequest;
}

/** Without an answer, the reading failed. */
export interface Answering {
  id: number;
  answer?: NamesAnswer;
}
