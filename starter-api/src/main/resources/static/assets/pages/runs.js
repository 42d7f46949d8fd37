// The list of runs.
import { path } from '../api.js';
import { h } from '../dom.js';
import { duration, number, time, word } from '../format.js';
import { listing } from '../listing.js';
import { badge, field, heading, input, select, table } from '../widgets.js';

export const runAddress = (run) => path`#/runs/${run.id}/${run.execution}`;

export const differs = (run) => run.result?.verification?.equal === false;

export const statusBadge = (run) => badge(run.status, word(run.phase ?? run.status));

export const elapsed = (run) =>
  duration((new Date(run.endedAt ?? Date.now()) - new Date(run.startedAt)) / 1000);

export function progressBar({ chunks, rows, estimatedRows }) {
  const byChunks = chunks.done / Math.max(1, chunks.total);
  const byRows = rows / Math.max(1, estimatedRows);
  return h('progress', { value: byRows > 1 ? byChunks : Math.max(byChunks, byRows), 'aria-label': 'Progress' });
}

const COLUMNS = [
  ['Status', statusBadge],
  ['Run', (run) => [
    h('a', { href: runAddress(run) }, run.id),
    h('small', {}, run.title),
    run.cause && h('small', { class: 'bad' }, run.cause.length > 160 ? `${run.cause.slice(0, 160)}…` : run.cause)]],
  ['Started', (run) => [time(run.startedAt), h('small', {}, `by ${run.startedBy}`)], 'tight'],
  ['Rows', (run) => [number(run.rows), !run.endedAt && progressBar(run)], 'number'],
  ['Rows/s', (run) => number(run.rowsPerSecond), 'number'],
  ['Time', (run) => [elapsed(run), run.secondsLeft >= 0 && h('small', {}, `${duration(run.secondsLeft)} left`)], 'number'],
];

export const runList = (signal, title, job) => listing({
  title,
  route: 'api/replications',
  fixed: { job },
  filters: job ? [] : [
    field('Search', input('search', { type: 'search', placeholder: 'Id, table or connection' })),
    field('Status', select('status', [['', 'Any'], ...['RUNNING', 'COMPLETED', 'FAILED', 'CANCELED'].map((state) => [state, word(state)])])),
    field('Started by', input('user', { placeholder: 'A user, schedule or temporal' })),
  ],
  draw: (page) => table(COLUMNS, page.replications, 'No runs.', (run) => run.execution),
  signal,
})[0];

export const runs = (signal) => [
  heading('Runs', 'Every copy, whoever started it.', h('a', { class: 'button primary', href: '#/new' }, 'New job')),
  runList(signal),
];
