import { useLayoutEffect, useState } from 'preact/hooks';
import { act } from './connection.js';
import { DRAFTS_ITEM } from './stored.js';
import type { Place } from './use-live.js';

interface Draft {
  text: string;
  sending?: boolean;
  failure?: Error;
}

export interface Drafts {
  /** The recipient on show, or the empty string. */
  to: string;
  draft: Draft;
  choose(to: string): void;
  write(text: string): void;
  send(place: Place): void;
}

const BLANK: Draft = { text: '' };

interface Stored {
  to: string;
  texts: [recipient: string, text: string][];
}

function readStored(): Stored {
  return JSON.parse(sessionStorage.getItem(DRAFTS_ITEM) ?? 'null') ?? { to: '', texts: [] };
}

/** One draft for each recipient. They last as long as the tab, and a send outlives the dialog. */
export function useDrafts(): Drafts {
  const [stored] = useState(readStored);
  const [to, setTo] = useState(stored.to);
  const [drafts, setDrafts] = useState(
    () => new Map(stored.texts.map(([recipient, text]): [string, Draft] => [recipient, { text }])),
  );
  const draft = drafts.get(to) ?? BLANK;
  useLayoutEffect(() => {
    const unsent = [...drafts].filter(([, { text, sending }]) => text && !sending);
    const next: Stored = { to, texts: unsent.map(([recipient, { text }]) => [recipient, text]) };
    sessionStorage.setItem(DRAFTS_ITEM, JSON.stringify(next));
  }, [to, drafts]);

  function store(recipient: string, next: Draft): void {
    setDrafts((last) => new Map(last).set(recipient, next));
  }

  function choose(next: string): void {
    // Text that was typed before anyone was chosen is for whoever is chosen.
    if (to === '' && !drafts.get(next)?.text) {
      store('', BLANK);
      store(next, draft);
    }
    setTo(next);
  }

  function send(place: Place): void {
    const { text, sending } = draft;
    if (sending) return;
    store(to, { text, sending: true });
    act('send', { ...place, to, text }).then(
      () => store(to, BLANK),
      (failure) => store(to, { text, failure }),
    );
  }

  return { to, draft, choose, send, write: (text) => store(to, { text }) };
}
