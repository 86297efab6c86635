const LOCKFILE =
  /\.lockb?$|[.-]lock\.(json|ya?ml|hcl)$|\.lockfile$|^(npm-shrinkwrap\.json|go\.sum|Package\.resolved)$/;

export function isLockfile(path: string): boolean {
  return LOCKFILE.test(path.slice(path.lastIndexOf('/') + 1));
}

/** A key of JSON or YAML, or yarn's. A Gemfile.lock may have `remote` twice, and an item of a list is no key. */
const KEY = /^(?!remote:)("(?:[^"\\]|\\.)*"|[^\s"#{}[\]-].*?):(?:\s|$)/;
const TOML_PACKAGE = /^\[\[package\]\]\s+name = .*\s+version = .*(?:\s+source = .*)?/gm;

/** Tools write a lockfile with one key to a line, so its indents show its structure in any format. */
export function hasDuplicateKey(text: string): boolean {
  const packages = text.match(TOML_PACKAGE);
  if (packages) return new Set(packages).size < packages.length;
  const open: { indent: number; keys: Set<string> }[] = [];
  for (const line of text.split('\n')) {
    const indent = line.search(/\S/);
    if (indent < 0) continue;
    while ((open.at(-1)?.indent ?? -1) > indent) open.pop();
    const key = KEY.exec(line.slice(indent))?.[1];
    const isSibling = open.at(-1)?.indent === indent;
    if (isSibling && line.startsWith('---')) open.pop();
    if (key === undefined) continue;
    if (!isSibling) open.push({ indent, keys: new Set() });
    const keys = open.at(-1)?.keys;
    if (keys?.has(key)) return true;
    keys?.add(key);
  }
  return false;
}
