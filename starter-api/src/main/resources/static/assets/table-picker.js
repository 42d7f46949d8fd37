// Chooses among the tables of a connection.
import { get, path } from './api.js';
import { fill, h } from './dom.js';
import { count } from './format.js';
import { action, check, input, note } from './widgets.js';

/** Keeps the names in the set `chosen`. Returns the element, and a function that takes a connection. */
export function tablePicker(chosen) {
  const choices = h('div', { class: 'choices' });
  const summary = h('small', { role: 'status' });
  const search = input('', { type: 'search', placeholder: 'Filter', 'aria-label': 'Filter the tables' });
  let connection;
  let listed = [];
  let partial = false;
  let latestRequest = 0;
  let typing;

  const shown = () => [...new Set([...chosen, ...listed])].sort()
    .filter((name) => name.toLowerCase().includes(search.value.toLowerCase()));
  const recount = () => fill(summary, `${count(chosen.size, 'table')} chosen.`, partial && ' There are more than are listed; filter to find them.');
  const toggle = (name, on) => {
    chosen[on ? 'add' : 'delete'](name);
    recount();
  };

  function draw() {
    const boxes = shown().map((name) =>
      check(name, { checked: chosen.has(name), onchange: (event) => toggle(name, event.target.checked) }));
    fill(choices, boxes.length > 0 ? boxes : h('p', { class: 'soft' }, connection ? 'No tables.' : 'Choose a source first.'));
    recount();
  }

  async function read() {
    const request = ++latestRequest;
    fill(choices, h('p', { class: 'soft' }, 'A worker is listing the tables…'));
    try {
      const reply = connection ? await get(path`api/connections/${connection}/tables?search=${search.value}`) : { tables: [] };
      if (request !== latestRequest) return;
      listed = reply.tables.map((table) => table.name);
      partial ||= reply.total > listed.length;
      draw();
    } catch (failure) {
      if (request === latestRequest) fill(choices, note('bad', failure.message));
    }
  }

  search.addEventListener('keydown', (event) => event.key === 'Enter' && event.preventDefault());
  search.addEventListener('input', () => {
    clearTimeout(typing);
    typing = setTimeout(partial ? read : draw, partial ? 400 : 0);
  });
  const all = (on) => () => {
    shown().forEach((name) => toggle(name, on));
    draw();
  };
  const element = h('fieldset', {}, h('legend', {}, 'Tables'),
    h('div', { class: 'row' }, h('div', { class: 'field' }, search), action('All', all(true)), action('None', all(false))),
    choices, summary);
  return [element, (name) => {
    [connection, partial, search.value] = [name, false, ''];
    read();
  }];
}
