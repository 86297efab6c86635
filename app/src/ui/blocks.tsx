import type { ComponentChildren, VNode } from 'preact';
import { RuniError } from '../../../shared/errors.js';
import type { Problem } from '../../../shared/status.js';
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
      text="Try part of a path or a branch, `@name` for one person, or `/src/` for one directory."
    >
      <Link to={EVERYTHING} focus="#filter" class="button">
        Clear the filter
      </Link>
    </Empty>
  );
}

export function Notice(props: { tone: Tone; message: string; fix?: string }): VNode {
  return (
    <p class="notice" data-tone={props.tone}>
      <Icon name="alert" />
      <span>
        <strong>
          <Prose text={props.message} />
        </strong>{' '}
        <Prose text={props.fix ?? ''} />
      </span>
    </p>
  );
}

interface ProblemsProps {
  problems: Problem[];
  /** Those that the page shows already. */
  besides?: Problem[];
}

/** Everything that keeps the page from being the whole truth. */
export function Problems({ problems, besides = [] }: ProblemsProps): VNode {
  const unsaid = problems.filter(({ message }) =>
    besides.every((said) => said.message !== message),
  );
  return (
    <div role="status" class="notices">
      {unsaid.map(({ message, fix }) => (
        <Notice key={message} tone="warning" message={message} fix={fix} />
      ))}
    </div>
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
