import type { ComponentChildren, VNode } from 'preact';
import { RuniError } from '../../../shared/errors.js';
import { EVERYTHING } from '../rules/route.js';
import type { Tone } from '../rules/severity.js';
import { Icon, type IconName } from './icon.js';
import { Link } from './link.js';
import { Prose } from './text.js';

interface SectionProps {
  title: string;
  count?: number;
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Section({ title, count, aside, children }: SectionProps): VNode {
  return (
    <section class="section" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {count !== undefined && <span class="count">{count}</span>}
        <div class="section-aside">{aside}</div>
      </header>
      {children}
    </section>
  );
}

interface EmptyProps {
  icon: IconName;
  title: string;
  text: string;
  children?: ComponentChildren;
}

export function Empty({ icon, title, text, children }: EmptyProps): VNode {
  return (
    <div class="empty">
      <Icon name={icon} />
      <p class="empty-title">{title}</p>
      <p>
        <Prose text={text} />
      </p>
      {children}
    </div>
  );
}

export function NoMatch(): VNode {
  return (
    <Empty
      icon="search"
      title="Nothing matches the filter"
      text="Try part of a path or a branch, a pattern such as `*.sql`, a kind such as `conflict`, or `@name` for one person."
    >
      <Link to={EVERYTHING} focus="#filter" class="button">
        Clear the filter
      </Link>
    </Empty>
  );
}

export function Notice(props: {
  tone: Tone;
  message: string;
  fix?: string;
  children?: ComponentChildren;
}): VNode {
  return (
    <p class="notice" data-tone={props.tone}>
      <Icon name="alert" />
      <span>
        <strong>
          <Prose text={props.message} />
        </strong>{' '}
        <Prose text={props.fix ?? ''} /> {props.children}
      </span>
    </p>
  );
}

/** Stands in for an answer that has not come, or says why it will not. */
export function Waiting({ text, failure }: { text: string; failure: Error | undefined }): VNode {
  if (!failure) return <p class="loading">{text}</p>;
  const fix = failure instanceof RuniError ? failure.fix : undefined;
  return <Empty icon="alert" title={failure.message} text={fix ?? 'Run `runi doctor`.'} />;
}

export function Failure({ error }: { error: Error | undefined }): VNode {
  const fix = error instanceof RuniError ? error.fix : undefined;
  return (
    <div role="alert" class="failure">
      {error && <Notice tone="danger" message={error.message} fix={fix} />}
    </div>
  );
}
