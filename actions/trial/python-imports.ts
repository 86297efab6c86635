/** An editable install leads Python to a worktree. In a trial it has to lead to the trial's files, or the merge is never run. */

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Python imports a module of this name at its start, after it has read the installs' `.pth` files. */
const MODULE = 'sitecustomize';

const REDIRECT = `
import importlib, importlib.util, os, sys

def in_trial(path):
    real = os.path.realpath(path)
    # The trial's folder and Python's own can be inside a worktree, and the other way round.
    folders = [TRIAL, os.path.realpath(sys.prefix)] + WORKTREES
    around = [folder for folder in folders if (real + os.sep).startswith(folder + os.sep)]
    nearest = max(around, key=len, default=None)
    return TRIAL + real[len(nearest):] if nearest in WORKTREES else path

def redirected(find_spec):
    def find(name, *args, **options):
        spec = find_spec(name, *args, **options)
        if not (spec and spec.has_location) or in_trial(spec.origin) == spec.origin:
            return spec
        file = in_trial(spec.origin)
        return importlib.util.spec_from_file_location(name, file) if os.path.exists(file) else None
    return find

own_folder = os.path.dirname(__file__)
sys.path[:] = [in_trial(path) for path in sys.path if path != own_folder]
for finder in sys.meta_path:
    if not finder.__module__.startswith('_frozen_importlib') and hasattr(finder, 'find_spec'):
        finder.find_spec = redirected(finder.find_spec)

# The system may have a module of this name, on which its Python depends.
own_module = sys.modules.pop(__name__)
if importlib.util.find_spec(__name__):
    importlib.import_module(__name__)
sys.modules.setdefault(__name__, own_module)
`;

/** Writes the module into `folder`, and gives the variable by which Python finds it. */
export function redirectImports(
  folder: string,
  trial: string,
  worktrees: string[],
): NodeJS.ProcessEnv {
  const places = `TRIAL = ${JSON.stringify(trial)}\nWORKTREES = ${JSON.stringify(worktrees)}\n`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${MODULE}.py`), places + REDIRECT);
  return { PYTHONPATH: folder };
}
