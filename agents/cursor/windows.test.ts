/** Windows is simulated by its rules for paths. The payload follows others' reports of Cursor there. */
import { win32 } from 'node:path';
import { Readable } from 'node:stream';
import { expect, test, vi } from 'vitest';
import { readPayload } from '../../shared/node/hook-payload.js';

/** A copy of the module, since test files share those that are loaded. */
async function readersOnWindows() {
  vi.doMock('node:path', () => win32);
  const readers = await import('../common/payload.js?windows');
  vi.doUnmock('node:path');
  return readers;
}

test.each(['src/a.ts', '/c:/api/src/a.ts', 'C:\\api\\src\\a.ts'])(
  'an edit of %s is understood after two byte-order marks, in a root spelled as in a URL',
  async (file_path) => {
    const { editOf, requireDirectory, targetOf } = await readersOnWindows();
    const sent = `\uFEFF\uFEFF${JSON.stringify({ workspace_roots: ['/c:/api'], file_path })}\r\n`;
    const payload = await readPayload(Readable.from([Buffer.from(sent)]));
    const [cwd] = payload.workspace_roots;

    expect(requireDirectory(cwd)).toBe('C:/api');
    const { paths } = editOf('end', { tool: 'Write', targets: targetOf(payload), cwd });
    expect(paths).toEqual(['C:\\api\\src\\a.ts']);
  },
);
