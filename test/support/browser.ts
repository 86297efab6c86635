import puppeteer, { type Browser, type LaunchOptions } from 'puppeteer-core';
import { MINUTE } from '../../shared/timing.js';
import { findProgram } from './programs.js';
import { scratchEnvironment } from './run.js';

export type BrowserName = 'chromium' | 'firefox';

/** Neither can look a name up, so neither reaches anything but loopback. */
const OPTIONS: Record<BrowserName, LaunchOptions> = {
  chromium: {
    executablePath: findProgram('chromium'),
    args: [
      '--no-sandbox',
      '--disable-gpu',
      '--disable-quic',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE *.localhost',
    ],
  },
  firefox: {
    browser: 'firefox',
    executablePath: findProgram('firefox-esr'),
    extraPrefsFirefox: { 'network.dns.disabled': true, 'dom.ipc.processPrelaunch.enabled': false },
  },
};

/** Those that are installed. */
export const BROWSERS = (['chromium', 'firefox'] as const).filter(
  (name) => OPTIONS[name].executablePath,
);

export function launchBrowser(name: BrowserName, home: string): Promise<Browser> {
  return puppeteer.launch({
    ...OPTIONS[name],
    env: scratchEnvironment(home),
    defaultViewport: { width: 1280, height: 900 },
    networkEnabled: false,
    timeout: 2 * MINUTE,
  });
}
