/** What a daemon leaves for the next one, so that the tabs that are open can follow. */
import { z } from 'zod';
import type { StoredFile } from '../../shared/node/stored-file.js';
import type { StateFiles } from '../platform/state-files.js';

const schema = z.object({ port: z.int().min(1).max(65_535), key: z.base64().length(44) });
export type OpenTabs = z.infer<typeof schema>;

export function openTabsFile(files: StateFiles): StoredFile<OpenTabs> {
  return files.open('open-tabs.json', { version: 1, schema });
}

/** Only the very next daemon gets it, so a page that is no longer open keeps no port in use. */
export function takeOpenTabs(files: StateFiles): OpenTabs | undefined {
  const file = openTabsFile(files);
  const tabs = file.read();
  file.remove();
  return tabs;
}
