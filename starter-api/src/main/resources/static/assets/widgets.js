// The parts that pages are made of.
import { fill, h } from './dom.js';

export const toasts = h('div', { class: 'toasts', role: 'status' });

export const note = (kind, text) =>
  text && h('p', { class: `note ${kind}`, role: kind === 'bad' && 'alert' }, text);

/** The label of each severity, as Severity.java writes it, its style and its heading. */
const SEVERITIES = [
  ['[data] ', 'bad', 'Data that may differ or was left out'],
  ['[schema] ', 'warn', 'Parts of the schema that were not copied'],
  ['', 'warn', 'Warnings'],
  ['[note] ', 'soft', 'Notes on speed and operation'],
];

/** One box for each severity that occurs, most serious first. */
export function warningGroups(warnings = []) {
  const labelOf = (text) => SEVERITIES.find(([label]) => label && text.startsWith(label))?.[0] ?? '';
  return SEVERITIES.map(([label, kind, title]) => {
    const items = warnings.filter((text) => labelOf(text) === label).map((text) => h('li', {}, text.slice(label.length)));
    return items.length > 0 && h('div', { class: `note ${kind}` }, h('strong', {}, title), h('ul', {}, items));
  });
}

export function toast(kind, text) {
  const shown = toasts.appendChild(note(kind, text));
  setTimeout(() => shown.remove(), kind === 'bad' ? 15000 : 5000);
}

export const heading = (title, subtitle, ...actions) =>
  h('div', { class: 'heading' },
    h('div', {}, h('h1', {}, title), subtitle && h('p', { class: 'soft' }, subtitle)),
    h('div', { class: 'row' }, actions));

export const card = (title, ...content) =>
  h('section', { class: 'card' }, title && h('h2', {}, title), content);

export const badge = (kind, text) => h('span', { class: `badge ${kind}` }, text);

export const externalLink = (href, text, kind) =>
  h('a', { href, class: kind, target: '_blank', rel: 'noreferrer' }, text);

/** Each figure is [label, value, remark]. */
export const figures = (...all) =>
  h('dl', { class: 'figures' }, all.filter(Boolean).map(([label, value, remark]) =>
    h('div', {}, h('dt', {}, label), h('dd', {}, value, remark && h('small', {}, remark)))));

/** Each column is [title, cell of a row, class]. */
export function table(columns, rows, empty, keyOf) {
  if (rows.length === 0) return h('p', { class: 'empty' }, empty);
  return h('table', {},
    h('thead', {}, h('tr', {}, columns.map(([title, , kind]) => h('th', { class: kind, scope: 'col' }, title)))),
    h('tbody', {}, rows.map((row) => h('tr', { 'data-key': keyOf?.(row) },
      columns.map(([title, cell, kind]) => h('td', { class: kind, 'data-title': title || null }, cell(row)))))));
}

async function whileBusy(control, work, failed) {
  if (control.hasAttribute('aria-busy')) return;
  control.setAttribute('aria-busy', 'true');
  try {
    await work();
  } catch (failure) {
    failed(failure);
  } finally {
    control.removeAttribute('aria-busy');
  }
}

/** A button that shows when its work is under way, and why it failed. */
export const action = (label, work, attributes = {}) =>
  h('button', {
    type: 'button',
    ...attributes,
    onclick: (event) => whileBusy(event.currentTarget, work, (failure) => toast('bad', failure.message)),
  }, label);

/** `submit` gets the form's values, and the value of the button that was pressed. */
export function form(submit, content, buttons) {
  const errorBox = h('div', { hidden: true });
  const show = (message) => {
    fill(errorBox, note('bad', message));
    errorBox.hidden = !message;
  };
  const onsubmit = (event) => {
    event.preventDefault();
    show();
    const values = Object.fromEntries(new FormData(event.target));
    whileBusy(event.submitter ?? event.target, () => submit(values, event.submitter?.value), (failure) => {
      show(failure.message);
      event.target.elements[failure.field?.replace(/^replication\./, '')]?.focus?.({ preventScroll: true });
      errorBox.scrollIntoView({ block: 'nearest' });
    });
  };
  return h('form', { class: 'stack', onsubmit }, content, errorBox, h('div', { class: 'row' }, buttons));
}

export const submitButton = (label, value, kind = 'primary') => h('button', { class: kind, value }, label);

let fields = 0;

export function field(label, control, hint) {
  control.id = `field-${fields++}`;
  if (hint) control.setAttribute('aria-describedby', `${control.id}-hint`);
  return h('div', { class: 'field' },
    h('label', { for: control.id }, label), control, hint && h('small', { id: `${control.id}-hint` }, hint));
}

export const input = (name, attributes = {}) =>
  h('input', { name, autocomplete: 'off', spellcheck: 'false', ...attributes });

/** Each option is a value, or [value, label]. */
export const select = (name, options, chosen, attributes = {}) =>
  h('select', { name, ...attributes }, options.map((option) => {
    const [value, label = value] = [option].flat();
    return h('option', { value, selected: value === chosen }, label);
  }));

export const check = (label, attributes) =>
  h('label', { class: 'check' }, h('input', { type: 'checkbox', ...attributes }), label);

/** A form above the page, which closes when `submit` succeeds. */
export function dialog(title, content, label, submit, kind) {
  const box = h('dialog', { 'aria-label': title, onclose: () => box.remove() },
    form(async (values) => {
      await submit(values);
      box.close();
    }, [h('h2', {}, title), content], [submitButton(label, '', kind), action('Close', () => box.close())]));
  document.body.append(box);
  box.showModal();
}

export const confirm = (title, text, label, work) => dialog(title, h('p', {}, text), label, work, 'danger');
