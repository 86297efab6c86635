/** What setup leaves to the person: given by a flag, asked on a terminal, or else pointed out. */
import { isDeepStrictEqual } from 'node:util';
import type { InstallContext, Installer } from '../../agents/installers.js';
import { MODE_QUESTION, type Mode, type Settings } from '../../shared/settings.js';
import { ask } from './questions.js';

export interface Choices {
  mode?: Mode;
  statusline?: boolean;
  unmerged?: Settings['unmerged'];
  editNotes?: Settings['edit-notes'];
  stopCheck?: Settings['stop-check'];
}

export interface Offer {
  question: string;
  yes: Choices;
  no: Choices;
  /** For when nobody could be asked. */
  hint: string;
}

const MODE_OFFER: Offer = {
  question: MODE_QUESTION,
  yes: { mode: 'autonomous' },
  no: { mode: 'prompt' },
  hint: 'Agents hear at their next prompt. For long turns and headless runs: runi config mode autonomous',
};

const STOP_CHECK_OFFER: Offer = {
  question: 'Let an agent that is about to finish hear of its conflicts first, and go on once?',
  yes: { stopCheck: 'on' },
  no: { stopCheck: 'off' },
  hint: 'To let an agent hear of its conflicts before it finishes: runi config stop-check on',
};

function statusLineOffer({ title }: Installer): Offer {
  return {
    question: `Show conflicts in the status line of ${title}?`,
    yes: { statusline: true },
    no: { statusline: false },
    hint: `To see conflicts in the status line of ${title}: runi setup --statusline`,
  };
}

function lacksStatusLine(installer: Installer, context: InstallContext): boolean {
  const withLine = installer.install({ ...context, statusLine: true });
  return !isDeepStrictEqual(withLine, installer.install({ ...context, statusLine: false }));
}

export interface Situation {
  given: Choices;
  /** The settings that the owner has set before. */
  chosen: Partial<Settings>;
  /** The agents that this run sets up or updates. One that is done has had its offer. */
  changing: Installer[];
  context: InstallContext;
}

export function openOffers({ given, chosen, changing, context }: Situation): Offer[] {
  const undecided = given.statusline === undefined ? changing : [];
  const mode = given.mode ?? chosen.mode;
  const isStopCheckOpen = mode !== 'prompt' && !(given.stopCheck ?? chosen['stop-check']);
  return [
    ...(mode ? [] : [MODE_OFFER]),
    ...undecided.filter((installer) => lacksStatusLine(installer, context)).map(statusLineOffer),
    ...(isStopCheckOpen ? [STOP_CHECK_OFFER] : []),
  ];
}

export async function askOffers(offers: Offer[]): Promise<Choices> {
  const choices: Choices = {};
  for (const offer of offers) {
    // It goes with the mode that was just declined.
    if (offer === STOP_CHECK_OFFER && choices.mode === 'prompt') continue;
    Object.assign(choices, (await ask(offer.question, false)) ? offer.yes : offer.no);
  }
  return choices;
}

/** As keys and values of `runi config`. The mode is last, since the others outrank it. */
export function settingsOf({ mode, unmerged, editNotes, stopCheck }: Choices): [string, string][] {
  const settings = Object.entries({
    unmerged,
    'edit-notes': editNotes,
    'stop-check': stopCheck,
    mode,
  });
  return settings.flatMap(([key, value]) => (value ? [[key, value]] : []));
}
