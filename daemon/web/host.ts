/** Starts the page's server on first use, and again after a restart, where open tabs expect it. */
import { z } from 'zod';
import type { Call, PagePlace } from '../../shared/local-api.js';
import type { Logger } from '../../shared/node/logger.js';
import type { StoredFile } from '../../shared/node/stored-file.js';
import { DAY, HOUR } from '../../shared/timing.js';
import type { Clock } from '../platform/clock.js';
import type { StateFiles } from '../platform/state-files.js';
import { newSecrets } from './access.js';
import type { WebServer } from './server.js';

/** After this long without a call from a page, a new daemon leaves the port closed. */
const RESUME_WITHIN = 7 * DAY;

const addressSchema = z.object({
  port: z.int().min(1).max(65_535),
  secrets: z.object({ cookie: z.string().min(32), secret: z.string().min(32) }),
  /** To the hour. */
  usedAt: z.number(),
});
type Address = z.infer<typeof addressSchema>;

interface HostOptions {
  call: Call;
  files: StateFiles;
  clock: Clock;
  log: Logger;
}

export class PageHost {
  private readonly file: StoredFile<Address>;
  private server: Promise<WebServer | undefined> = Promise.resolve(undefined);

  constructor(private readonly options: HostOptions) {
    this.file = options.files.open('app.json', { version: 1, schema: addressSchema });
  }

  /** Listens where the last daemon did, if its page was in use and the port is still free. */
  resume(): void {
    this.server = this.reopen().catch((error) => {
      this.options.log.warn({ err: error }, 'The app could not go back to its port');
      return undefined;
    });
  }

  /** A URL with a fresh one-time token. */
  async link(place: PagePlace): Promise<string> {
    const starting = this.server.then(
      (server) => server ?? this.listen({ port: 0, secrets: newSecrets(), usedAt: 0 }),
    );
    this.server = starting.catch(() => undefined);
    return (await starting).link(place);
  }

  async close(): Promise<void> {
    await (await this.server)?.close();
  }

  private async reopen(): Promise<WebServer | undefined> {
    const last = this.file.read();
    this.file.setAside();
    if (!last) return undefined;
    try {
      if (this.options.clock.now() - last.usedAt < RESUME_WITHIN) return await this.listen(last);
    } catch (error) {
      // Whoever has the port could serve a page that reads the secret, so that is void.
      this.file.remove();
      throw error;
    }
    this.file.remove();
    return undefined;
  }

  private async listen(address: Address): Promise<WebServer> {
    const { call, clock, log } = this.options;
    // Loaded late, since most daemons never serve the page.
    const { startWebServer } = await import('./server.js');
    let { usedAt } = address;
    const onUse = (port: number): void => {
      if (clock.now() - usedAt < HOUR) return;
      usedAt = clock.now();
      try {
        this.file.write({ ...address, port, usedAt });
      } catch (error) {
        log.warn({ err: error }, 'Open pages will not recover from a restart');
      }
    };
    return startWebServer({ ...address, call, clock, log, onUse });
  }
}
