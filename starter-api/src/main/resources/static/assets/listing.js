// A list that is filtered and paged.
import { get, live, query } from './api.js';
import { fill, h } from './dom.js';
import { action, card, note } from './widgets.js';

/**
 * Returns the card and a function that reads the list again. `draw` makes the table of one reply.
 * With a `signal`, the list comes from the live feed until that aborts.
 */
export function listing({ title, route, filters = [], fixed = {}, draw, signal }) {
  const body = h('div', {}, h('p', { class: 'empty' }, 'Loading…'));
  const errorBox = h('div');
  const setError = (message) => fill(errorBox, note('warn', message));
  const controls = h('form', { class: 'row', role: 'search', onsubmit: (event) => event.preventDefault() }, filters);
  let pages = [];
  let reading = new AbortController();
  let next;
  let typing;

  const goTo = (to) => {
    pages = to;
    return refresh();
  };
  const show = (reply) => {
    next = reply.next;
    fill(body, draw(reply), h('div', { class: 'row' },
      pages.length > 0 && action('Previous', () => goTo(pages.slice(0, -1)), { 'data-key': 'previous' }),
      next && action('Next', () => goTo([...pages, next]), { 'data-key': 'next' })));
  };

  async function refresh() {
    reading.abort();
    reading = new AbortController();
    const current = AbortSignal.any([reading.signal, signal].filter(Boolean));
    const filter = { ...Object.fromEntries(new FormData(controls)), ...fixed, limit: 25, page: pages.at(-1) };
    try {
      const reply = await get(`${route}?${query(filter)}`);
      if (current.aborted) return;
      setError();
      show(reply);
    } catch (failure) {
      setError(failure.message);
    }
    if (signal) live(filter, current, show, setError);
  }

  controls.addEventListener('input', () => {
    clearTimeout(typing);
    typing = setTimeout(() => goTo([]), 250);
  });
  refresh();
  return [card(title, h('div', { class: 'stack' }, filters.length > 0 && controls, h('div', {}, errorBox, body))), refresh];
}
