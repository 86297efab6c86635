/** Preact already shows text as text. `inert` also drops what could reorder or hide part of it. */
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { LIMITS } from '../../../shared/limits.js';
import { inert } from '../../../shared/text.js';
import { MINUTE, SECOND, shortAge } from '../../../shared/timing.js';
import { Icon } from './icon.js';

export function Path({ path }: { path: string }): VNode {
  const shown = inert(path, LIMITS.pathLength);
  const nameStart = shown.lastIndexOf('/') + 1;
  return (
    <span class="path">
      <span class="path-directory">{shown.slice(0, nameStart)}</span>
      <wbr />
      {shown.slice(nameStart)}
    </span>
  );
}

export function Branch({ name }: { name: string | null }): VNode {
  const shown = name === null ? 'detached HEAD' : inert(name);
  return (
    <span class="branch">
      <Icon name="branch" />
      <span>{shown}</span>
    </span>
  );
}

/** A sentence in which `backticks` mark commands. */
export function Prose({ text }: { text: string }): VNode {
  const parts = inert(text, LIMITS.noticeLength).split('`');
  return <>{parts.map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}

export function Age({ time }: { time: string }): VNode {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick(Date.now()), 15 * SECOND);
    return () => clearInterval(timer);
  }, []);
  const age = Date.now() - Date.parse(time);
  return <time dateTime={time}>{age < MINUTE ? 'just now' : `${shortAge(age)} ago`}</time>;
}
