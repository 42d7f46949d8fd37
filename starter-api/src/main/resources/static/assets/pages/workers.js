// The workers that poll Temporal.
import { get, session } from '../api.js';
import { fill, h } from '../dom.js';
import { number, time } from '../format.js';
import { card, figures, heading, note, externalLink, table } from '../widgets.js';

const COLUMNS = [
  ['Host', ({ identity }) => identity.replace(/^\d+@/, '')],
  ['Process', ({ identity }) => identity.match(/^\d+(?=@)/)?.[0] ?? '–'],
  ['Last poll', ({ lastSeen }) => time(lastSeen), 'tight'],
];

const view = (fleet) => [
  card(null, figures(['Workers', number(fleet.workers.length)], ['Chunks waiting for a slot', number(fleet.waitingChunks)])),
  card(null, table(COLUMNS, fleet.workers, 'No worker is running. Start one with “rowferry worker”.')),
];

export function workers(signal) {
  const body = h('div', { class: 'stack' });
  async function refresh() {
    if (signal.aborted) return;
    fill(body, await get('api/workers').then(view, (failure) => note('bad', failure.message)));
    setTimeout(refresh, 3000);
  }
  refresh();
  return [
    heading('Workers', 'The workers that have polled Temporal in the last 90 seconds.',
      session.temporalUi && externalLink(`${session.temporalUi}/task-queues/replication-chunks`, 'Open in Temporal ↗', 'button')),
    body,
  ];
}
