// The named connections.
import { all, call, get, path, post, replace, session } from '../api.js';
import { h } from '../dom.js';
import { listing } from '../listing.js';
import { action, check, confirm, dialog, field, heading, input, table, toast } from '../widgets.js';

function parameters(text) {
  return Object.fromEntries(text.split('\n').filter((line) => line.trim()).map((line) => {
    const [, name, value] = line.match(/^([^=]+)=(.*)$/) ?? [];
    if (!name) throw new Error('Each parameter must be a line such as sslmode=require.');
    return [name.trim(), value];
  }));
}

async function edit(refresh, name) {
  const saved = name ? await get(path`api/connections/${name}`) : {};
  const users = (await all('api/users', 'users')).map((user) => user.role === 'USER' && user.username).filter(Boolean);
  const grantees = [...new Set([...users, ...(saved.users ?? [])])];
  const lines = Object.entries(saved.parameters ?? {}).map((pair) => pair.join('=')).join('\n');
  dialog(saved.name ? `Edit ${saved.name}` : 'New connection', [
    !saved.name && field('Name', input('name', { required: true, maxlength: 64 })),
    field('URL', input('connect', { required: true, value: saved.connect, placeholder: 'jdbc:postgresql://db/shop' }),
      name && '*** stands for a stored secret. If you change the URL, enter every secret again.'),
    h('div', { class: 'row' },
      field('User', input('user', { value: saved.user })),
      field('Password', input('password', { type: 'password', value: saved.password, autocomplete: 'new-password' }),
        'Or a ${NAME} reference.')),
    field('Parameters', h('textarea', { name: 'parameters', rows: 2, spellcheck: 'false' }, lines), 'One name=value on each line.'),
    field('Maximum connections', input('maxConnections', { type: 'number', min: 4, value: saved.maxConnections }),
      'Counted across all runs. Leave it empty for no limit.'),
    grantees.length > 0 && h('fieldset', {}, h('legend', {}, 'Users who may use it'), h('div', { class: 'choices' },
      grantees.map((name) => check(name, { name: `grant ${name}`, checked: saved.users?.includes(name) })))),
  ], 'Save', async (values) => {
    const body = {
      name: values.name,
      connect: values.connect.trim(),
      user: values.user || undefined,
      password: values.password || undefined,
      // A value of several lines, such as a key, is kept only if the text is not edited.
      parameters: values.parameters === lines ? saved.parameters : parameters(values.parameters),
      fileFormat: saved.fileFormat,
      maxConnections: values.maxConnections ? Number(values.maxConnections) : undefined,
      users: grantees.filter((name) => `grant ${name}` in values),
    };
    await (saved.name ? replace(path`api/connections/${saved.name}`, body, saved) : post('api/connections', body));
    await refresh();
  });
}

async function test(name) {
  const { ok, asSource, asSink } = await post(path`api/connections/${name}/test`);
  if (!ok) toast('bad', `${name}: ${asSource ?? asSink}`);
  else if (asSource ?? asSink) toast('warn', `${name} works only as a ${asSource ? 'sink' : 'source'}. ${asSource ?? asSink}`);
  else toast('good', `A worker has reached ${name}.`);
}

export function connections() {
  const remove = (name) => confirm(`Delete ${name}?`, 'The database itself is not touched.', 'Delete connection', async () => {
    await call('DELETE', path`api/connections/${name}`);
    await refresh();
  });
  const columns = [
    ['Name', ({ name }) => h('strong', {}, name)],
    ['URL', ({ connect }) => h('code', {}, connect)],
    ['User', ({ user }) => user ?? '–'],
    ['Granted to', ({ users }) => users.join(', ') || '–'],
    ['', (saved) => h('div', { class: 'row' },
      action('Test', () => test(saved.name), { 'aria-label': `Test ${saved.name}` }),
      session.isAdmin && [
        action('Edit', () => edit(refresh, saved.name), { 'aria-label': `Edit ${saved.name}` }),
        action('Delete', () => remove(saved.name), { class: 'danger', 'aria-label': `Delete ${saved.name}` })]), 'number'],
  ];
  const [list, refresh] = listing({
    route: 'api/connections',
    draw: (page) => table(columns, page.connections, session.isAdmin ? 'No connections.' : 'None has been granted to you.', ({ name }) => name),
  });
  return [
    heading('Connections', 'Databases and stores, by name. Their secrets are encrypted and never shown.',
      session.isAdmin && action('New connection', () => edit(refresh), { class: 'primary' })),
    list,
  ];
}
