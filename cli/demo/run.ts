import { note } from '../output.js';
import { Stage } from './stage.js';
import { tellTeamStory } from './team-story.js';
import { tellWarningStory } from './warning-story.js';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const INTERRUPTED = 130;
const SIGNAL_LAG = 500;

export interface DemoFlags {
  app?: boolean;
  open: boolean;
}

export async function runDemo({ app, open }: DemoFlags): Promise<void> {
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort();
  for (const signal of STOP_SIGNALS) process.on(signal, interrupt);
  // The usual answer to a closed pipe is to exit at once, which would leave the daemons running.
  for (const stream of [process.stdout, process.stderr]) {
    stream.removeAllListeners('error').on('error', interrupt);
  }

  const stage = new Stage(interruption.signal);
  note(`Setting up a team in ${stage.root}. Only the agents are scripted.`);
  try {
    await (app ? tellTeamStory(stage, open) : tellWarningStory(stage));
  } catch (error) {
    // Ctrl-C reaches the demo's children too, and one of them can fail before the demo hears it.
    await stage.pause(SIGNAL_LAG).catch(() => {});
    if (!interruption.signal.aborted) throw error;
    if (!app) process.exitCode = INTERRUPTED;
  } finally {
    await stage.close();
  }
  note("The demo's relay, daemons and folder are gone.");
}
