/** Where a worktree and its git directories are, as real, absolute paths. */
export interface Checkout {
  root: string;
  gitDir: string;
  commonDir: string;
}
