import type { Piece } from '../../model/findings/piece.js';
import type { Tree } from '../../model/tree.js';
import type { BranchWork } from '../../work/work.js';
/** A piece that this machine can read for itself. */
export interface OwnPiece extends Piece {
  /** `work` is without its hidden files. */
  read: { work: BranchWork; tree?: Tree; background?: boolean };
}

export function isOwn(piece: Piece): piece is OwnPiece {
  return 'read' in piece;
}
