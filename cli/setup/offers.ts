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
  hasChosenMode: boolean;
  /** The agents that this run sets up or updates. One that is done has had its offer. */
  changing: Installer[];
  context: InstallContext;
}

export function openOffers({ given, hasChosenMode, changing, context }: Situation): Offer[] {
  const undecided = given.statusline === undefined ? changing : [];
  return [
    ...(given.mode || hasChosenMode ? [] : [MODE_OFFER]),
    ...undecided.filter((installer) => lacksStatusLine(installer, context)).map(statusLineOffer),
  ];
}

export async function askOffers(offers: Offer[]): Promise<Choices> {
  const choices: Choices = {};
  for (const { question, yes, no } of offers) {
    Object.assign(choices, (await ask(question, false)) ? yes : no);
  }
  return choices;
}

/** As keys and values of `runi config`. The mode is last, since the others outrank it. */
export function settingsOf({ mode, unmerged, editNotes }: Choices): [string, string][] {
  const settings = Object.entries({ unmerged, 'edit-notes': editNotes, mode });
  return settings.flatMap(([key, value]) => (value ? [[key, value]] : []));
}
