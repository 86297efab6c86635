const MEBIBYTE = 1024 * 1024;

/** Every limit of size and count that the manual states. Lengths are in UTF-16 code units. */
export const LIMITS = {
  hookPayloadBytes: 16 * MEBIBYTE,
  frameBytes: 8 * MEBIBYTE,
  pathLength: 1_024,
  nameLength: 64,
  labelLength: 200,
  promptLength: 200,
  noticeLength: 2_000,
  briefingLength: 600,
  /** Of a command that gets lost work back. */
  commandLength: 800,
  /** How much of a prompt, and of a shell command, is searched for the names of files. */
  promptRead: 100_000,
  commandRead: 10_000,
  readsPerCommand: 50,
  /** At once, in the whole daemon. */
  gitProcesses: 8,
  holdersPerMachine: 500,
  filesPerHolder: 5_000,
  filesPerMachine: 25_000,
  /** Past either of these a file has no lines, and its overlaps are `same-file`. */
  gradedFileBytes: 2 * MEBIBYTE,
  hunksPerFile: 500,
  /** A longer source file is not parsed. */
  parsedFileLength: 300_000,
  /** Work that changes more source files than this is not checked for breaks. */
  parsedFilesPerWork: 1_000,
  /** The same for the integration branch, since the base of work that is not checked out here. */
  parsedFilesForOthers: 100,
  /** Of each kind: removed, narrowed, added, used and called. */
  namesPerFile: 500,
  /** Of the fields in one entry that a relay passes on unread: their JSON, and their nesting. */
  detailLength: 256 * 1024,
  detailDepth: 16,
  /** Of a branch's unlanded commits, how many of the newest tell what it shares with another. */
  commitsPerHolder: 50,
  /** Shared commits that a worktree is also measured from, and the files that each may list. */
  sharedBases: 4,
  filesPerSharedBase: 300,
  /** Files whose changes on the integration branch it sends to teammates who have not fetched. */
  baseDiffs: 100,
  /** Of the JSON of both. */
  sharedDetailsLength: 128 * 1024,
  pushedBranches: 250,
  /** The newest of those that a repository's policy names. */
  integrationBranches: 20,
  policyLength: 64 * 1024,
  /** In each list of `.runi.json`. */
  policyPatterns: 200,
  /** Past this many pieces of work on one file, only the reader's own pairs are compared. */
  comparedInPairs: 300,
  /** Of one side's diff in `runi why`. */
  diffLength: 20_000,
  othersExplained: 10,
  findingsRecorded: 2_000,
  forecastListed: 2_000,
  patternLength: 512,
  patternsPerClaim: 50,
  claimsPerMachine: 1_000,
  /** Of the sessions that started a session, how many lend it their claims. */
  sessionsAbove: 8,
  noteLength: 200,
  messageLength: 1_000,
  messagesPerMinute: 20,
  waitingMessagesPerMember: 200,
  sharedDiffsPerMinute: 60,
  /** The latest removals of members and machines, which are repeated after a restore. */
  removalsKept: 1_000,
  /** Teammates' questions whether an unpushed change is the same as theirs. Each tests one guess. */
  guessesPerContent: 32,
  guessesPerMinute: 120,
  repositoriesPerWorkspace: 1_000,
  /** Of all trials on a machine. Two can run at once in one clone. */
  trialFolders: 4,
  trialFoldersBytes: 20 * 1024 * MEBIBYTE,
  trialLogBytes: 20 * MEBIBYTE,
  trialResults: 100,
  trialOutputLength: 4_000,
  /** Verdicts for a repository, how many of them teammates get, and the sides of each. */
  trialsKept: 200,
  trialsShared: 10,
  trialSidesShared: 30,
  /** A sync settles no file in which more lines than this lie between the first change and the last. */
  settledLines: 5_000,
  /** Of the patch that a teammate's daemon hands over, deflated and as it is. */
  patchBytes: 100_000,
  inflatedPatchBytes: 8 * MEBIBYTE,
} as const;
