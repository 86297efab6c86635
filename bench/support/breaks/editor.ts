/** Edits to a project, as one side of a pair would make them. They know nothing of scopes. */
import { Parsers } from '../../../languages/syntax.js';
import { type Edits, locateWasm, type Texts } from '../../../test/support/break-cases.js';
import type { Project } from './corpus.js';
import { DIALECTS, type Dialect, word } from './dialects.js';

export interface Statement {
  path: string;
  start: number;
  end: number;
  text: string;
  isHeader: boolean;
  /** Empty unless it is a declaration. */
  name: string;
}

const parsers = new Parsers(locateWasm);

export class Editor {
  readonly dialect: Dialect;
  readonly files: Texts;
  readonly statements: Statement[] = [];

  private constructor(project: Project) {
    this.dialect = DIALECTS[project.language];
    this.files = project.files;
  }

  static async open(project: Project): Promise<Editor> {
    const editor = new Editor(project);
    const { dialect } = editor;
    for (const [path, source] of Object.entries(project.files)) {
      const parsed = path === 'go.mod' ? undefined : await parsers.parse(dialect.grammar, source);
      for (const node of parsed?.root.children ?? []) {
        const { start, end, text } = node;
        const name = dialect.declaration.exec(text)?.[1] ?? '';
        editor.statements.push({ path, start, end, text, name, isHeader: dialect.isHeader(node) });
      }
    }
    return editor;
  }

  textOf(path: string): string {
    return this.files[path] ?? '';
  }

  /** The other declarations in which the word appears, in whatever role. */
  mentioning(name: string): Statement[] {
    return this.statements.filter(
      (one) => one.name && one.name !== name && word(name).test(one.text),
    );
  }

  everywhere(change: (text: string, path: string) => string): Texts {
    const changed = Object.entries(this.files).map(([path, text]) => [path, change(text, path)]);
    return Object.fromEntries(changed.filter(([path = '', text]) => text !== this.files[path]));
  }

  rename(name: string): Texts {
    // A word after a slash is part of a module's path.
    const outsidePaths = new RegExp(`(?<!/)${word(name).source}`, 'g');
    return this.everywhere((text) => text.replace(outsidePaths, '$&Renamed'));
  }

  /** With all that depends on it, or undefined where that is more than a few declarations. */
  remove(definition: Statement): Texts | undefined {
    const doomed = new Set([definition]);
    for (const { name } of doomed) {
      for (const user of this.mentioning(name)) doomed.add(user);
      if (doomed.size > 4) return undefined;
    }
    const names = [...doomed].map(({ name }) => name);
    return this.everywhere((text, path) => {
      const here = [...doomed].filter((one) => one.path === path);
      return this.dialect.tidy(
        here.reduce((rest, one) => rest.replace(one.text, ''), text),
        names,
      );
    });
  }

  renameImport({ path }: Statement, name: string): Texts {
    const end = this.header(path).at(-1)?.end ?? 0;
    const [head, body] = [this.textOf(path).slice(0, end), this.textOf(path).slice(end)];
    const unqualified = new RegExp(`(?<!\\.)${word(name).source}`, 'g');
    const fresh = `${name}Local`;
    return {
      [path]: this.dialect.importAs(head, name, fresh) + body.replace(unqualified, '$&Local'),
    };
  }

  move(path: string): Edits {
    const move = this.dialect.move(path);
    const edits: Edits = this.everywhere(move.text);
    for (const [old, text] of Object.entries(this.files)) {
      if (move.path(old) !== old)
        Object.assign(edits, { [old]: null, [move.path(old)]: move.text(text) });
    }
    return edits;
  }

  /** A new first parameter, and an argument for it in every call. */
  narrow(name: string): Texts {
    const { parameters, required } = this.dialect;
    const marked = (text: string): string => text.replace(parameters(name), '$&\0');
    const calls = new RegExp(`${word(name).source}(?:<[^(\n]*>)?\\((?!\0)`, 'g');
    return this.everywhere((text) =>
      marked(text).replace(calls, '$&0, ').replaceAll('\0', `${required}, `),
    );
  }

  widen({ path, name }: Statement): Texts {
    const list = new RegExp(`(${this.dialect.parameters(name).source})([^()]*)(?=\\))`, 'm');
    const widened = (_: string, start: string, old: string): string =>
      start + this.dialect.optional(old);
    return { [path]: this.textOf(path).replace(list, widened) };
  }

  header(path: string): Statement[] {
    return this.statements.filter((one) => one.path === path && one.isHeader);
  }

  /** The declaration under a fresh name. */
  copyOf({ name, text }: Statement): string {
    return text.replace(new RegExp(word(name).source), '$&Copy');
  }

  append(path: string, code: string, text = this.textOf(path)): Texts {
    return { [path]: `${text}\n\n${code}\n` };
  }

  insertAfter({ path, end }: Statement, code: string): Texts {
    const text = this.textOf(path);
    return { [path]: `${text.slice(0, end)}\n\n${code}${text.slice(end)}` };
  }

  /** A copy of the declaration in a file of its own, with the imports that it needs. */
  inNewFile(user: Statement): Texts | undefined {
    const { path } = user;
    const neighbours = this.statements
      .filter((one) => one.path === path && one.name && one.name !== user.name)
      .filter(({ name }) => word(name).test(user.text));
    if (!neighbours.every(({ text }) => this.dialect.isImportable(text))) return undefined;
    const names = [...new Set(neighbours.map(({ name }) => name))];
    const lines = [
      ...this.header(path).map(({ text }) => text),
      names.length > 0 ? this.dialect.importFrom(path, names) : '',
      this.copyOf(user),
    ];
    return {
      [path.replace(/\.\w+$/, '_new$&')]: this.dialect.tidy(`${lines.join('\n')}\n`, []),
    };
  }
}
