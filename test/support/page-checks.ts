import axe from 'axe-core';
import type { Tab } from './tab.js';

/** What axe finds, of any severity, in the light theme and in the dark one. */
export async function axeViolations(tab: Tab): Promise<string[]> {
  if (!(await tab.run(`'axe' in window`))) await tab.run(`${axe.source}; 0`);
  return tab.run(`(async () => {
    const found = [];
    // The themes differ in nothing but colour.
    const runs = { light: {}, dark: { runOnly: ['color-contrast', 'link-in-text-block'] } };
    for (const [theme, options] of Object.entries(runs)) {
      document.documentElement.dataset.theme = theme;
      const { violations } = await axe.run({ ...options, preload: false, resultTypes: ['violations'] });
      for (const { id, nodes } of violations) found.push(theme + ' ' + id + ': ' + nodes[0].html);
    }
    document.documentElement.dataset.theme = '';
    return found;
  })()`);
}

/** Text that covers other text or runs off the screen, and pickers too narrow for a name. */
export function layoutFaults(tab: Tab): Promise<string[]> {
  return tab.run(`(() => {
    scrollTo(0, 0);
    const root = [...document.querySelectorAll('dialog[open]')].at(-1) ?? document.body;
    const { clientWidth, scrollWidth } = document.documentElement;
    const found = scrollWidth > clientWidth ? ['the page scrolls sideways'] : [];
    const unseen = '.visually-hidden, .nav-label, .clip, .diff, .frames, .finding-actions, option, textarea';
    const boxes = [];
    const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      const node = texts.currentNode;
      if (!node.data.trim() || node.parentElement.closest(unseen)) continue;
      const range = new Range();
      range.selectNode(node);
      for (const box of range.getClientRects()) {
        if (box.left < 0 || box.right > clientWidth) found.push('off the screen: ' + node.data);
        const covered = boxes.find((other) => other.node !== node &&
          Math.min(box.right, other.box.right) - Math.max(box.left, other.box.left) > 2 &&
          Math.min(box.bottom, other.box.bottom) - Math.max(box.top, other.box.top) > box.height / 3);
        if (covered) found.push(node.data + ' covers ' + covered.node.data);
        boxes.push({ node, box });
      }
    }
    for (const element of root.querySelectorAll('.finding > .badge')) {
      const [own, next] = [element, element.nextElementSibling].map((each) => each.getBoundingClientRect());
      if (own.left < next.right && own.right > next.left && own.bottom > next.top) found.push('a badge covers its explanation');
    }
    for (const select of root.querySelectorAll('select')) {
      if (select.clientWidth < 120) found.push('a narrow picker: ' + select.ariaLabel);
    }
    return found;
  })()`);
}

/** Whatever is drawn in green, outside a part that is turned grey. */
export function greenParts(tab: Tab): Promise<string[]> {
  return tab.run(`[...document.querySelectorAll('body *')].filter((element) => {
    for (let above = element; above; above = above.parentElement) {
      if (getComputedStyle(above).filter === 'grayscale(1)') return false;
    }
    const styles = [getComputedStyle(element), getComputedStyle(element, '::before')];
    return styles.flatMap(({ color, backgroundColor }) => [color, backgroundColor]).some((colour) => {
      const [red, green, blue] = colour.match(/[\\d.]+/g).map(Number);
      return green > red + 30 && green > blue + 5;
    });
  }).map((element) => element.outerHTML)`);
}
