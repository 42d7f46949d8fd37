// The audit trail.
import { h } from '../dom.js';
import { time } from '../format.js';
import { listing } from '../listing.js';
import { field, heading, input, table } from '../widgets.js';

const COLUMNS = [
  ['When', (entry) => time(entry.at), 'tight'],
  ['Who', (entry) => entry.user],
  ['Action', (entry) => h('code', {}, entry.action), 'tight'],
  ['Subject', (entry) => entry.subject],
  ['Detail', (entry) => entry.detail],
];

export const audit = () => [
  heading('Audit', 'Who did what, newest first.'),
  listing({
    route: 'api/audit',
    filters: [field('Who', input('user')), field('Action', input('action')), field('Subject', input('subject'))],
    draw: (page) => table(COLUMNS, page.entries, 'No entries.'),
  })[0],
];
