/** Under `stop-check on`: what a model that is about to finish hears first. */
import { noteKey, STOP_CHECKED, type Told } from '../told/told.js';
import { markTold, type Reply } from './compose.js';
import { needsAttention } from './person-lines.js';
import { render } from './render.js';
import { rowsOf } from './rows.js';
import type { Fresh, ShownNews } from './show.js';

/** The last message is all that a headless run prints, so it has to stand alone. */
const FOOTER =
  "Before you finish, mend your side or tell your user. Undo nobody's work. Then give your whole answer again. More: runi_why";

/** A finding keeps a session going once, whatever becomes of it later. */
export function stopCheck(session: string, untold: Fresh[], { noted }: Told): Reply | undefined {
  const keyOf = ({ key }: Fresh): string => noteKey(STOP_CHECKED, key);
  const due = untold.filter((one) => needsAttention(one.item) && !noted.has(keyOf(one)));
  const overlaps = due.map(({ item }) => item);
  const rendered = render({ overlaps, cleared: [], notices: [], messages: [] }, FOOTER);
  if (!rendered) return undefined;
  const fresh = due.filter(({ item }) => rendered.overlaps.includes(item));
  const news: ShownNews = { fresh, cleared: [], clearedKeys: [], eased: new Map() };
  return {
    answer: { goOn: rendered.context, line: rendered.line },
    heard: {
      overlaps: new Map(fresh.map(({ key, told }) => [key, told])),
      noted: fresh.map(keyOf),
      onReceipt: [
        { type: 'went-on', session },
        { type: 'log', session, rows: rowsOf(news, [], []) },
        ...markTold(news),
      ],
    },
  };
}
