/** A browser's tab, used as a person uses it. What runs in the page is given as text. */
import type { Browser, BrowserContext, KeyInput, Page } from 'puppeteer-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import type { Call } from '../../shared/local-api.js';
import { MINUTE } from '../../shared/timing.js';
import { type BrowserName, launchBrowser } from './browser.js';
import { World } from './world.js';

/** The controls of the topmost dialog, or of the page, whose label or text starts so. */
const FIND = `(name) => [...([...document.querySelectorAll('dialog[open]')].at(-1) ?? document)
  .querySelectorAll('a, button, input, select, textarea, summary')]
  .find((control) => (control.ariaLabel ?? (control.labels?.[0] ?? control).textContent).trim().startsWith(name))`;

const RECORD_FAULTS = `window.faults = [];
  addEventListener('error', (event) => faults.push(event.message));
  addEventListener('unhandledrejection', (event) => faults.push(String(event.reason)));
  addEventListener('securitypolicyviolation', (event) => faults.push(event.violatedDirective));`;

type Poll = ReturnType<typeof expect.poll>;

export class Tab {
  private constructor(readonly page: Page) {}

  static async open(browser: Browser | BrowserContext): Promise<Tab> {
    const page = await browser.newPage();
    page.setDefaultTimeout(MINUTE);
    await page.evaluateOnNewDocument(RECORD_FAULTS);
    return new Tab(page);
  }

  run<Value>(expression: string): Promise<Value> {
    return this.page.evaluate(expression) as Promise<Value>;
  }

  /** A script error, or anything that the security policy blocks, fails the running test. */
  async visit(url: string | URL): Promise<void> {
    // An address that differs only in its fragment would load nothing.
    await this.page.goto('about:blank');
    await this.page.goto(String(url));
    await this.polled(`document.querySelector('.view, .empty, .verdict') !== null`).toBe(true);
    onTestFinished(async () => {
      if (!this.page.isClosed()) expect(await this.run('window.faults')).toEqual([]);
    });
  }

  /** The page of a worktree. */
  async visitApp({ call }: { call: Call }, cwd: string, width = 1280): Promise<void> {
    await this.resize(width);
    await this.visit((await call('app', { cwd })).url);
  }

  polled(expression: string): Poll {
    return expect.poll(() => this.run(expression));
  }

  /** The text that is drawn, in the elements that match, with single spaces. */
  shown(selector = 'body'): Poll {
    return this.polled(`[...document.querySelectorAll(${JSON.stringify(selector)})]
      .map((element) => element.innerText).join(' | ').replace(/\\s+/g, ' ')`);
  }

  section(title: string): Poll {
    return this.shown(`section[aria-label="${title}"]`);
  }

  get focused(): Poll {
    return this.polled(`document.activeElement === document.body ? 'nothing' :
      (document.activeElement.ariaLabel ?? document.activeElement.textContent)`);
  }

  /** Polls a property of a control. */
  state(name: string, property: string): Poll {
    return this.polled(`(${FIND})(${JSON.stringify(name)})?.${property}`);
  }

  private async withControl<Value>(name: string, body: string): Promise<Value> {
    await this.state(name, 'isConnected').toBe(true);
    return this.run(`((control) => { ${body} })((${FIND})(${JSON.stringify(name)}))`);
  }

  /** By the keyboard, which a live page that moves under the pointer cannot make miss. */
  async activate(name: string): Promise<void> {
    const key = await this.withControl<KeyInput>(
      name,
      `control.focus(); return control.type === 'radio' ? ' ' : 'Enter';`,
    );
    await this.press(key);
  }

  /** The second click waits for `between`, as for a page that has answered the first. */
  async doubleClick(name: string, between: () => Promise<unknown>): Promise<void> {
    const { x, y } = await this.withControl<{ x: number; y: number }>(
      name,
      `control.scrollIntoView({ block: 'center' });
      const { right, top } = control.getBoundingClientRect();
      return { x: right - 10, y: top + 10 };`,
    );
    await this.page.mouse.click(x, y);
    await between();
    await this.page.mouse.down({ clickCount: 2 } as object);
    await this.page.mouse.up({ clickCount: 2 } as object);
  }

  /** Gives a field or a picker its value. */
  async fill(name: string, value: string): Promise<void> {
    await this.withControl(
      name,
      `control.focus();
      control.value = ${JSON.stringify(value)};
      for (const type of ['input', 'change']) control.dispatchEvent(new Event(type));`,
    );
  }

  async press(...keys: KeyInput[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  async closeDialog(): Promise<void> {
    const count = `document.querySelectorAll('dialog').length`;
    const before = await this.run<number>(count);
    await this.press('Escape');
    await this.polled(count).toBe(before - 1);
  }

  resize(width: number): Promise<void> {
    return this.page.setViewport({ width, height: width < 500 ? 700 : 900 });
  }
}

/** One browser and one tab for all the tests of a suite, since starting them is the dear part. */
export function useTab(name: BrowserName): () => Tab {
  let home: World;
  let browser: Browser | undefined;
  let tab: Tab;
  beforeAll(async () => {
    home = new World();
    browser = await launchBrowser(name, home.root);
    tab = await Tab.open(browser);
  }, 3 * MINUTE);
  afterAll(async () => {
    await browser?.close();
    await home.close();
  });
  return () => tab;
}
