// What a job would do, and when.
import { h } from './dom.js';
import { count, number, time } from './format.js';
import { card, figures, note, table, warningGroups } from './widgets.js';

const COLUMNS = [
  ['Source column', (column) => column.source],
  ['Type', (column) => column.sourceType],
  ['Sink column', (column) => column.sink],
  ['Type', (column) => column.sinkType],
  ['Transforms', (column) => column.transforms.join(', ')],
];

export const planCard = (plan) => card('Plan', h('div', { class: 'stack' },
  figures(
    ['Tables', number(plan.tableCount)],
    ['Rows', number(plan.estimatedRows), 'estimated'],
    ['Chunks', number(plan.chunks), `${plan.window} at a time`],
    ['One snapshot', plan.oneSnapshot ? 'Yes' : 'No']),
  warningGroups(plan.warnings),
  h('div', {}, plan.tables.map((entry) => h('details', { open: plan.tables.length === 1 },
    h('summary', {}, `${entry.source} → ${entry.sink} `, h('span', { class: 'soft' },
      `${entry.mode}, about ${count(entry.estimatedRows, 'row')} in ${count(entry.chunks, 'chunk')}`)),
    table(COLUMNS, entry.columns, 'No columns.'),
    entry.statements.length > 0 && h('pre', {}, entry.statements.join(';\n'))))),
  plan.tables.length < plan.tableCount && h('small', {}, `The ${plan.tables.length} largest tables are listed.`)));

const weekday = (instant, timeZone) => new Date(instant).toLocaleDateString('en-US', { weekday: 'short', timeZone });

export const fireTimes = ({ next, timeZone, warning }) => [
  next.length > 0 && [
    h('small', {}, `Next firings, in ${timeZone}`),
    h('ul', {}, next.map((instant) => h('li', {}, `${time(instant, timeZone)}, ${weekday(instant, timeZone)}`)))],
  note('warn', warning),
];
