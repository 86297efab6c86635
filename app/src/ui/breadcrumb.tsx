import type { VNode } from 'preact';
import { inert } from '../../../shared/text.js';
import type { Narrowing } from '../rules/route.js';
import { Link } from './link.js';

interface BreadcrumbProps {
  narrowing: Narrowing;
  /** A selector of what takes the focus after a step up. */
  focus: string;
}

/** The way up from the directory that the page is narrowed to. Nothing at the root. */
export function Breadcrumb({ narrowing, focus }: BreadcrumbProps): VNode | null {
  const names = narrowing.directory.split('/').filter(Boolean);
  const crumbs = [{ name: 'Whole repository', directory: '', shallow: false }];
  for (const [index, name] of names.entries()) {
    crumbs.push({ name, directory: `${names.slice(0, index + 1).join('/')}/`, shallow: false });
  }
  if (narrowing.shallow) crumbs.push({ ...narrowing, name: 'its own files' });
  if (crumbs.length === 1) return null;
  return (
    <nav aria-label="Directory" class="breadcrumb">
      {crumbs.map(({ name, directory, shallow }, index) => (
        <Link
          key={index}
          to={{ directory, shallow }}
          current={index === crumbs.length - 1}
          focus={focus}
        >
          {inert(name)}
        </Link>
      ))}
    </nav>
  );
}
