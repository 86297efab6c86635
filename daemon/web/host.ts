/** Starts the page's server on first use. */
import type { PagePlace } from '../../shared/local-api.js';
import type { WebOptions, WebServer } from './server.js';

export class PageHost {
  private server: Promise<WebServer | undefined> = Promise.resolve(undefined);

  constructor(private readonly options: WebOptions) {}

  /** A URL with a fresh one-time token. */
  async link(place: PagePlace): Promise<string> {
    const starting = this.server.then((server) => server ?? this.start());
    this.server = starting.catch(() => undefined);
    return (await starting).link(place);
  }

  async close(): Promise<void> {
    await (await this.server)?.close();
  }

  private async start(): Promise<WebServer> {
    // Loaded late, since most daemons never serve the page.
    const { startWebServer } = await import('./server.js');
    return startWebServer(this.options);
  }
}
