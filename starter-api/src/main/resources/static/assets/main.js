// The navigation bar, and the routing from the URL to a page.
import { startSession, session, signOut } from './api.js';
import { h } from './dom.js';
import { account, signIn } from './pages/account.js';
import { audit } from './pages/audit.js';
import { connections } from './pages/connections.js';
import { jobForm } from './pages/job-form.js';
import { job, jobs } from './pages/jobs.js';
import { run } from './pages/run.js';
import { runs } from './pages/runs.js';
import { stream, streams } from './pages/streams.js';
import { users } from './pages/users.js';
import { workers } from './pages/workers.js';
import { action, heading, note, externalLink, toasts } from './widgets.js';

/** Each page gets a signal that aborts when the user leaves it, and the remaining parts of the URL. */
const PAGES = {
  runs: (signal, id, execution) => (id ? run(signal, id, execution) : runs(signal)),
  jobs: (signal, name, edit) => (edit ? jobForm(name) : name ? job(signal, name) : jobs()),
  new: () => jobForm(),
  streams: (signal, name) => (name ? stream(signal, name) : streams(signal)),
  connections,
  workers,
  users,
  audit,
  account,
};

let leaving = new AbortController();

function bar(section, main) {
  const link = (name, label) => h('a', { href: `#/${name}`, 'aria-current': name === section && 'page' }, label);
  return h('header', { class: 'bar' },
    action('Skip to the content', () => main.focus(), { class: 'skip' }),
    h('span', { class: 'brand' }, h('img', { src: 'assets/icon.svg', alt: '' }), 'Rowferry'),
    h('nav', { 'aria-label': 'Pages' },
      link('runs', 'Runs'), link('jobs', 'Jobs'), link('streams', 'Streams'),
      link('connections', 'Connections'), link('workers', 'Workers'),
      session.isAdmin && [link('users', 'Users'), link('audit', 'Audit')]),
    h('nav', { 'aria-label': 'Tools and account' },
      session.temporalUi && externalLink(`${session.temporalUi}/workflows`, 'Temporal ↗'),
      externalLink('swagger-ui.html', 'API ↗'),
      link('account', session.user),
      action('Sign out', () => signOut())));
}

async function show(reason) {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  if (!session.user) {
    document.title = 'Sign in · Rowferry';
    document.body.replaceChildren(signIn(reason, () => show()));
    document.querySelector('input').focus();
    return;
  }
  const [section = 'runs', ...parts] = location.hash.split('/').slice(1).filter(Boolean);
  const main = h('main', { tabindex: -1 }, h('p', { class: 'empty' }, 'Loading…'));
  document.body.replaceChildren(bar(section === 'new' ? 'jobs' : section, main), main, toasts);
  let content;
  try {
    if (!Object.hasOwn(PAGES, section)) throw new Error('There is no such page.');
    if (!session.isAdmin && (['users', 'audit'].includes(section) || (section === 'jobs' && parts[1]))) {
      throw new Error('This page is for administrators.');
    }
    content = await PAGES[section](signal, ...parts.map(decodeURIComponent));
  } catch (failure) {
    content = [heading('This page cannot be shown'), note('bad', failure.message)];
  }
  if (signal.aborted) return;
  main.replaceChildren(...content.filter(Boolean));
  document.title = `${main.querySelector('h1').textContent} · Rowferry`;
  main.focus({ preventScroll: true });
}

session.onEnd = show;
addEventListener('hashchange', () => show());
startSession().then(() => show(), () => show());
