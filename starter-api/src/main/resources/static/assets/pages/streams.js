// The streams of changes, and one of them.
import { call, get, path, post, session } from '../api.js';
import { fill, h } from '../dom.js';
import { bytes, count, duration, number, word } from '../format.js';
import {
  action, badge, card, confirm, dialog, field, figures, heading, input, note, externalLink, select, table, toast, warningGroups,
} from '../widgets.js';

const KINDS = { RUNNING: 'good', WAITING: 'warn', DEGRADED: 'warn', FAILED: 'bad', STARTING: 'RUNNING', LOADING: 'RUNNING' };

const state = ({ status }) => badge(KINDS[status] ?? '', word(status));
const isOn = ({ status }) => !['STOPPED', 'FAILED'].includes(status);
const shown = (read) => ({ progress }) => (progress ? read(progress) : '–');
const lag = shown(({ lagMillis }) => (lagMillis < 1000 ? `${lagMillis} ms` : duration(lagMillis / 1000)));
const rate = shown(({ changesPerSecond }) => number(changesPerSecond));
const retained = shown(({ retainedBytes }) => (retainedBytes == null ? '–' : bytes(retainedBytes)));
const deadLetterCount = shown(({ deadLetters }) => number(deadLetters));

const COLUMNS = [
  ['Stream', ({ name, title }) => [h('a', { href: path`#/streams/${name}` }, name), h('div', { class: 'soft' }, title)]],
  ['Status', state],
  ['Lag', lag, 'number'],
  ['Changes/s', rate, 'number'],
  ['Retained WAL', retained, 'number'],
  ['Dead letters', deadLetterCount, 'number'],
];

/** Draws what the route answers, again whenever that has changed, for as long as the page is open. */
function polled(signal, route, draw) {
  const body = h('div', { class: 'stack' });
  let last;
  async function refresh() {
    if (signal.aborted) return;
    const reply = await get(route).catch((failure) => ({ error: failure.message }));
    if (JSON.stringify(reply) !== last) fill(body, reply.error ? note('bad', reply.error) : draw(reply));
    last = JSON.stringify(reply);
    setTimeout(refresh, 1500);
  }
  refresh();
  return body;
}

function create() {
  const fields = [
    field('Name', input('name', { required: true })),
    field('Source connection', input('source', { required: true }), 'The name of a saved connection.'),
    field('Tables', input('tables', { value: '*', required: true }), 'Names or patterns, with commas between them.'),
    field('Replica connection', input('replica'), 'Leave it empty to publish to Kafka only.'),
    field('Transport', select('transport', [['kafka', 'Kafka'], ['direct', 'Direct']]), 'Direct needs a replica and no broker. Kafka also serves other consumers.'),
  ];
  dialog('New stream', fields, 'Check and start', async ({ name, source, tables, replica, transport }) => {
    await post('api/cdc/streams', {
      name,
      transport,
      source: { connection: source, tables: tables.split(',').map((pattern) => pattern.trim()) },
      replica: replica ? { connection: replica } : null,
    });
    location.hash = path`#/streams/${name}`;
  });
}

export const streams = (signal) => [
  heading('Streams', 'Changes that are read from a database’s log, and the replicas that follow them.',
    session.isAdmin && action('New stream', create, { class: 'primary' })),
  polled(signal, 'api/cdc/status', (reply) => card(null, table(COLUMNS, reply.streams, 'There is no stream yet.'))),
];

const details = (view) => [
  note(view.status === 'FAILED' ? 'bad' : 'warn', view.cause),
  card(null, figures(['Status', state(view), view.progress?.instance], ['Lag', lag(view)], ['Changes a second', rate(view)],
    ['Retained WAL', retained(view)], ['Dead letters', deadLetterCount(view)], ['Tables', shown(({ tables }) => number(tables))(view)])),
  view.progress?.load && card(null, h('a', { href: path`#/runs/${view.progress.load}` }, 'See the first load')),
  warningGroups(view.progress?.warnings),
  card('Document', h('pre', {}, JSON.stringify(view.stream, null, 2))),
];

async function showDeadLetters(route) {
  const { count: total, topic, letters: oldest } = await get(`${route}/dead-letters`);
  const columns = [['Table', (letter) => letter.table], ['Row', ({ row }) => row], ['Cause', ({ cause }) => cause]];
  dialog(`${count(total, 'dead letter')} in ${topic ?? 'rowferry_ledger'}`, table(columns, oldest, 'The replica has every change.'), 'Replay', async () => {
    const left = (await post(`${route}/dead-letters/replay`)).count;
    toast(left ? 'bad' : 'good', left ? `${count(left, 'dead letter')} left.` : 'No dead letter is left.');
  });
}

async function cutOver(route) {
  const { safe, message } = await post(`${route}/cutover`);
  toast(safe ? 'good' : 'bad', message);
}

export async function stream(signal, name) {
  const route = path`api/cdc/streams/${name}`;
  const view = await get(route);
  const toggle = action('', async () => {
    const now = await post(`${route}/${toggle.textContent.toLowerCase()}`);
    toggle.textContent = isOn(now) ? 'Stop' : 'Start';
  });
  const remove = () => confirm(`Delete ${name}?`, 'Its slot and its position are dropped. The replica’s tables stay.', 'Delete', async () => {
    await call('DELETE', route);
    location.hash = '#/streams';
  });
  const draw = (now) => {
    toggle.textContent = isOn(now) ? 'Stop' : 'Start';
    return details(now);
  };
  draw(view);
  return [
    heading(name, view.title,
      session.isAdmin && [
        toggle,
        view.stream.replica && [action('Dead letters', () => showDeadLetters(route)), action('Cut over', () => cutOver(route))],
        action('Delete', remove, { class: 'danger' }),
      ],
      session.temporalUi && externalLink(session.temporalUi + path`/workflows/${view.workflowId}`, 'Open in Temporal ↗', 'button')),
    polled(signal, route, draw),
  ];
}
