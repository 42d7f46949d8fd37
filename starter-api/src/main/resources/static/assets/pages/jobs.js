// The saved jobs, and one of them with its history.
import { call, get, path, post, session } from '../api.js';
import { fill, h } from '../dom.js';
import { time } from '../format.js';
import { listing } from '../listing.js';
import { fireTimes, planCard } from '../previews.js';
import { action, badge, card, confirm, field, heading, input, note, externalLink, table, toast } from '../widgets.js';
import { runAddress, runList, statusBadge } from './runs.js';

const runNow = (name, attributes) => action('Run now', async () => {
  location.hash = path`#/runs/${(await post(path`api/jobs/${name}/run`)).id}`;
}, attributes);

const COLUMNS = [
  ['Job', ({ name, title }) => [h('a', { href: path`#/jobs/${name}` }, name), h('small', {}, title)]],
  ['Schedule', ({ schedule }) => (schedule ? [h('code', {}, schedule.cron), h('small', {}, schedule.timeZone)] : '–')],
  ['Next', ({ schedule }) => (schedule?.paused ? badge('warn', 'Paused') : schedule?.next[0] ? time(schedule.next[0]) : '–'), 'tight'],
  ['Last run', ({ lastRun }) => (lastRun
    ? [statusBadge(lastRun), ' ', h('a', { href: runAddress(lastRun) }, time(lastRun.startedAt))]
    : '–'), 'tight'],
  ['', ({ name }) => runNow(name, { 'aria-label': `Run ${name} now` }), 'number'],
];

export const jobs = () => [
  heading('Jobs', 'Saved copies, run on a schedule or on request.', h('a', { class: 'button primary', href: '#/new' }, 'New job')),
  listing({
    route: 'api/jobs',
    filters: [field('Search', input('search', { type: 'search', placeholder: 'Name' }))],
    draw: (page) => table(COLUMNS, page.jobs, 'No jobs.', ({ name }) => name),
  })[0],
];

function scheduleView(route, schedule, show) {
  if (!schedule) return h('p', { class: 'soft' }, 'None. The job runs on request.');
  const change = (verb) => async () => show(await post(`${route}/${verb}`));
  const trigger = async () => {
    await post(`${route}/trigger`);
    toast('good', 'The schedule has fired, under its overlap policy.');
  };
  return [
    h('p', {}, h('code', {}, schedule.cron), ` in ${schedule.timeZone}; on overlap: ${schedule.overlap} `,
      schedule.paused && badge('warn', 'Paused')),
    h('div', {}, fireTimes(schedule), note('warn', schedule.pending && 'The last change has not reached Temporal yet.')),
    h('div', { class: 'row' },
      session.isAdmin && [
        schedule.paused ? action('Resume', change('resume')) : action('Pause', change('pause')),
        action('Trigger', trigger)],
      session.temporalUi && externalLink(session.temporalUi + path`/schedules/${schedule.id}`, 'Open in Temporal ↗', 'button')),
  ];
}

export async function job(signal, name) {
  const route = path`api/jobs/${name}`;
  const saved = await get(route);
  const schedule = h('div');
  const plan = h('div', { hidden: true });
  const show = (now) => fill(schedule, scheduleView(route, now.schedule, (changed) => {
    show(changed);
    schedule.querySelector('button').focus();
  }));
  const preview = async () => {
    fill(plan, planCard(await post(`${route}/plan`)));
    plan.hidden = false;
  };
  const remove = () => confirm(`Delete ${name}?`, 'Its schedule is deleted too. Its runs stay in the history.', 'Delete job', async () => {
    await call('DELETE', route);
    location.hash = '#/jobs';
  });
  show(saved);
  return [
    heading(name, saved.title,
      session.isAdmin && [action('Delete', remove, { class: 'danger' }), h('a', { class: 'button', href: path`#/jobs/${name}/edit` }, 'Edit')],
      action('Preview plan', preview), runNow(name, { class: 'primary' })),
    plan,
    h('div', { class: 'columns' },
      card('Schedule', schedule), card('Job document', h('pre', {}, JSON.stringify(saved.replication, null, 2)))),
    runList(signal, 'History', name),
  ];
}
