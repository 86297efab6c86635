import { useState } from 'preact/hooks';
import { act } from './connection.js';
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

/** One draft for each recipient. They outlive the dialog, and so does a send that is under way. */
export function useDrafts(): Drafts {
  const [to, setTo] = useState('');
  const [drafts, setDrafts] = useState(new Map<string, Draft>());
  const draft = drafts.get(to) ?? BLANK;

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
