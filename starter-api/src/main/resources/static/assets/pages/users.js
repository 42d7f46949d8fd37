// The accounts.
import { call, path, post } from '../api.js';
import { h } from '../dom.js';
import { time } from '../format.js';
import { listing } from '../listing.js';
import { action, confirm, dialog, field, heading, input, select, table } from '../widgets.js';

const ROLES = [['USER', 'User'], ['ADMIN', 'Administrator']];

const password = (required) => input('password', { type: 'password', required, autocomplete: 'new-password' });

export function users() {
  const create = () => dialog('New user', [
    field('Username', input('username', { required: true, maxlength: 64 })),
    field('Password', password(true), 'At least 8 characters.'),
    field('Role', select('role', ROLES)),
  ], 'Create', (values) => post('auth/signup', values).then(refresh));
  const edit = ({ username, role }) => dialog(`Edit ${username}`, [
    field('Role', select('role', ROLES, role)),
    field('New password', password(false), 'Empty to keep it.'),
  ], 'Save', (values) => call('PUT', path`api/users/${username}`, {
    // The page may be older than another administrator's change, so only what was edited is sent.
    role: values.role === role ? undefined : values.role,
    password: values.password || undefined,
  }).then(refresh));
  const remove = (username) => confirm(`Remove ${username}?`, 'Their sessions and grants end at once.', 'Remove user',
    () => call('DELETE', path`api/users/${username}`).then(refresh));
  const columns = [
    ['Username', (user) => h('strong', {}, user.username)],
    ['Role', (user) => Object.fromEntries(ROLES)[user.role]],
    ['Created', (user) => time(user.createdAt), 'tight'],
    ['', (user) => h('div', { class: 'row' },
      action('Edit', () => edit(user), { 'aria-label': `Edit ${user.username}` }),
      action('Remove', () => remove(user.username), { class: 'danger', 'aria-label': `Remove ${user.username}` })), 'number'],
  ];
  const [list, refresh] = listing({
    route: 'api/users',
    draw: (page) => table(columns, page.users, 'No users.', (user) => user.username),
  });
  return [
    heading('Users', 'Users can view runs, run saved jobs, and copy between the connections granted to them.',
      action('New user', create, { class: 'primary' })),
    list,
  ];
}
