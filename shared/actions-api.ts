/** The daemon's methods for `runi try` and `runi sync`, which run in the caller's own process. */

export const actionSchemas = {};

export type ActionResults = Record<never, never>;

/** What a check rests on, besides its findings. */
export type CheckEvidence = Record<never, never>;
