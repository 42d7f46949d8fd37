// One run, with live progress.
import { get, live, path, post, query, session } from '../api.js';
import { chunkMap, throughput } from '../charts.js';
import { fill, h } from '../dom.js';
import { bytes, duration, number, time } from '../format.js';
import { action, card, confirm, figures, heading, note, externalLink, table, warningGroups } from '../widgets.js';
import { differs, elapsed, progressBar, statusBadge } from './runs.js';

const TABLES = [
  ['Source', (entry) => entry.source],
  ['Sink', (entry) => entry.sink],
  ['Rows', (entry) => number(entry.rows), 'number'],
  ['Replaced', (entry) => (Number.isInteger(entry.replaced) ? number(entry.replaced) : '–'), 'number'],
  ['Deleted', (entry) => number(entry.deleted), 'number'],
  ['Rejected', (entry) => number(entry.rejected), 'number'],
];

function controls(status) {
  const route = path`api/replications/${status.id}`;
  const mayControl = session.isAdmin || session.user === status.startedBy;
  const cancel = () => confirm('Cancel this run?', 'Its statements are stopped, and what it has staged is removed.',
    'Cancel run', () => post(`${route}/cancel`));
  const retry = async () => {
    await post(`${route}/retry?${query({ execution: status.execution })}`);
    location.hash = path`#/runs/${status.id}/${(await get(route)).execution}`;
  };
  return [
    session.temporalUi && externalLink(session.temporalUi + path`/workflows/${status.id}/${status.execution}/history`, 'Open in Temporal ↗', 'button'),
    mayControl && !status.endedAt && action('Cancel', cancel, { class: 'danger', 'data-key': 'cancel' }),
    mayControl && status.endedAt && status.status !== 'COMPLETED' && action('Retry', retry, { class: 'primary', 'data-key': 'retry' }),
  ];
}

const view = (status) => [
  heading([status.id, ' ', statusBadge(status)], [
    status.title, ` · started ${time(status.startedAt)} by ${status.startedBy}`,
    status.job && [' · job ', h('a', { href: path`#/jobs/${status.job}` }, status.job)],
  ], controls(status)),
  note('bad', status.cause),
  note('warn', !status.cause && status.sink?.summary),
  note('warn', status.retrying && `A step is being tried again: ${status.retrying}`),
  status.result?.verification && (differs(status)
    ? note('bad', 'The verification found differences. The run’s status in the API names the tables and the keys.')
    : note('good', 'Verified: both sides are equal.')),
  warningGroups(status.result?.warnings),
  card(null, h('div', { class: 'stack' },
    figures(
      ['Rows', number(status.rows), status.status !== 'COMPLETED' && `of about ${number(status.estimatedRows)}`],
      ['Chunks', number(status.chunks.done), `of ${number(status.chunks.total)}`],
      ['Data', bytes(status.bytes)],
      ['Rows a second', number(status.rowsPerSecond), 'on average'],
      status.rejected > 0 && ['Rejected', number(status.rejected)],
      ['Time', elapsed(status)],
      !status.endedAt && ['Time left', status.secondsLeft >= 0 ? duration(status.secondsLeft) : '–', 'of copying']),
    !status.endedAt && progressBar(status))),
  h('div', { class: 'columns' }, card('Chunks', chunkMap(status)), card('Rows a second', throughput(status.samples))),
  status.result && card('Tables', table(TABLES, status.result.tables.map(
    (entry, place) => ({ ...entry, replaced: status.result.sink?.tables[place].replaced })), 'No tables.')),
];

export async function run(signal, id, execution) {
  const first = await get(`${path`api/replications/${id}`}?${query({ execution })}`);
  const body = h('div', { class: 'stack' }, view(first));
  const errorBox = h('div');
  const ended = new AbortController();
  if (!first.endedAt) {
    live({ id, execution: first.execution }, AbortSignal.any([signal, ended.signal]), (status) => {
      fill(body, view(status));
      if (status.endedAt) ended.abort();
    }, (message) => fill(errorBox, note('warn', message)));
  }
  return [body, errorBox];
}
