/** Lines that are nothing but imports, and the names that they bind. */

interface Dialect {
  files: RegExp;
  /** One whole statement, from the start of a line through its end. */
  statement: RegExp;
  /** Undefined where it binds names that it does not spell out. */
  namesIn(statement: string): string[] | undefined;
}

/** Of `a, b as c`, they are `a` and `c`. */
function boundBy(list: string): string[] {
  return list.split(/[,{}()]/).flatMap((item) => /([\w$.]+)\s*$/.exec(item)?.[1] ?? []);
}

const DIALECTS: Dialect[] = [
  {
    files: /\.[cm]?[jt]sx?$/,
    statement:
      /^(?:(?:import (?:[\w$*,{}\s]+ from )?|export (?:type )?\{[\w$,\s]+\} from )(['"])[^'"\n]+\1|const [\w$:,{}\s]+ = require\((['"])[^'"\n]+\2\));?[ \t]*\r?\n/gm,
    namesIn: (statement) => boundBy(/^\w+ (?:type )?(.*) (?:from|=) /s.exec(statement)?.[1] ?? ''),
  },
  {
    files: /\.pyi?$/,
    statement: /^(?:from [\w.]+ )?import (?:\([\w,\s]+\)|[\w.,* ]+)\r?\n/gm,
    namesIn: (statement) =>
      statement.includes('*')
        ? undefined
        : boundBy(statement.slice(statement.search(/\bimport /) + 'import '.length)),
  },
  {
    files: /\.go$/,
    statement: /^(?:import |\t)(?:[\w.]+ )?"[^"\s]+"\r?\n/gm,
    namesIn(statement) {
      const [, alias, path = ''] = /^(?:import |\t)(?:(\S+) )?"(.*)"/.exec(statement) ?? [];
      if (alias === '.') return undefined;
      return alias === '_' ? [] : [alias ?? path.replace(/[/.]v\d+$/, '').replace(/.*\//, '')];
    },
  },
];

function dialectOf(path: string): Dialect | undefined {
  return DIALECTS.find(({ files }) => files.test(path));
}

/** The statements of both, yours first and none twice. Undefined unless the lines are imports and blank ones alone. */
export function joinImports(path: string, yours: string, theirs: string): string | undefined {
  const dialect = dialectOf(path);
  if (!dialect) return undefined;
  const isPlain = (text: string): boolean =>
    text.trim() !== '' && text.replace(dialect.statement, '').trim() === '';
  if (!isPlain(yours) || !isPlain(theirs)) return undefined;
  // Python wants these before any other.
  if (/^from __future__ /m.test(theirs)) return undefined;
  const theirStatements = new Set<string>(theirs.match(dialect.statement));
  const own = yours.replace(dialect.statement, (statement) =>
    theirStatements.has(statement) ? '' : statement,
  );
  // Where both also set the imports off from the code, once is enough.
  return (/\n\r?\n$/.test(theirs) ? own.replace(/(?<=^|\n)\r?\n$/, '') : own) + theirs;
}

/** Whether the `added` imports bind a name that another import of the file binds too, or may. */
export function bindsTwice(path: string, file: string, added: string): boolean {
  const dialect = dialectOf(path);
  const namesIn = (text: string): (string | undefined)[] =>
    dialect
      ? (text.match(dialect.statement) ?? []).flatMap((one) => dialect.namesIn(one) ?? [undefined])
      : [];
  const all = namesIn(file);
  const isDefined = (name: string): boolean =>
    new RegExp(
      `^(export )?(default )?(async )?(function|class|const|let|var|def|func|type|interface|enum) ${name.replace(/[$.]/g, '\\$&')}(?![\\w$]| = require\\()`,
      'm',
    ).test(file);
  return namesIn(added).some(
    (name) => name === undefined || all.indexOf(name) !== all.lastIndexOf(name) || isDefined(name),
  );
}

/** Whether a string of several lines may be open where this line begins, as in a template for code. */
export function isInString(file: string, line: number): boolean {
  const before = file.split('\n', line - 1).join('\n');
  return ['"""', "'''", '`'].some((quote) => before.split(quote).length % 2 === 0);
}
