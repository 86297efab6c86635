/** Numbered files, such as migrations: two with one number merge cleanly and then fail to run. */

/** 0042_add_users.sql, 0007-use-redis.md, 1.2-intro.md. */
const PLAIN = /^(\d+(?:\.\d+)*)[-_.](.+)$/s;
/** Flyway's V42__add_users.sql and V1_2__add_users.sql. */
const VERSIONED = /^V(\d+(?:[._]\d+)*)__(.+)$/is;
/** A decision record or a specification: ADR-0012-use-redis.md, SPEC-52-login.md. */
const LABELLED = /^(adr|spec|rfc|rfd|pep|kep|eip|prd)[-_]?(\d+)[-_.](.+)$/is;
/** Paths whose number orders nothing. */
const UNORDERED = [
  // Many posts may share a day or a month. A longer timestamp is a number like any other.
  /(?:^|\/)(?:19|20)\d\d(?:[-_.][01]?\d|[01]\d[0-3]\d)[-_.][^/]*$/,
  /(?:^|\/)20\d\d[-_][^/]*\.(?:mdx?|rst|txt|html|pdf|csv)$/,
  // A changelog's fragment has the number of an issue.
  /(?:^|\/)\d+\.(?:feature|bugfix|doc|removal|misc|added|changed|fixed|removed|deprecated|security)\.[^/]*$/,
  /(?:^|\/)(?:fixtures|testdata)\/[^/]+$/,
  // A size, a status code, or a priority as in conf.d.
  /\.(?:png|jpe?g|gif|svg|webp|avif|ico|html?|conf)$/i,
];
/** A migration that is a folder, as in migrations/0002_users/up.sql. */
const IN_FOLDER = /\/(?:up|migration)(?=\.\w+$)/;
const DIRECTION = /(?:^|[-_.])(?:up|down|do|undo|rollback)(?=\.)/i;

interface NumberedFile {
  slot: string;
  /** The name without its number, direction and extensions. */
  title: string;
}

function parse(filePath: string): NumberedFile | undefined {
  const path = filePath.replace(IN_FOLDER, '');
  const nameStart = path.lastIndexOf('/') + 1;
  const name = path.slice(nameStart);
  const [, label = '', ...labelled] = LABELLED.exec(name) ?? [];
  const [digits, rest] = (VERSIONED.exec(name) ?? PLAIN.exec(name))?.slice(1) ?? labelled;
  if (digits === undefined || rest === undefined) return undefined;
  if (UNORDERED.some((pattern) => pattern.test(path))) return undefined;

  const parts = digits.split(/[._]/).map((part) => part.replace(/^0+(?=\d)/, ''));
  const words = rest.replace(DIRECTION, '').split('.').slice(0, -1);
  return {
    slot: path.slice(0, nameStart) + label.toUpperCase() + parts.join('.'),
    title: words.find((word) => word !== '') ?? '',
  };
}

/** A key that numbered files share when they have one number in one directory. */
export function numberedSlot(path: string): string | undefined {
  return parse(path)?.slot;
}

/** Whether two files of one slot are different steps, and not parts of one, such as up and down. */
export function clashInSlot(a: string, b: string): boolean {
  return parse(a)?.title !== parse(b)?.title;
}
