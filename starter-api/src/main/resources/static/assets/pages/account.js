// Signing in, and changing one's password.
import { startSession, post, session } from '../api.js';
import { h } from '../dom.js';
import { card, field, form, heading, input, note, submitButton, toast } from '../widgets.js';

const password = (name, autocomplete) => input(name, { type: 'password', required: true, autocomplete });

export const signIn = (reason, onSignIn) => h('main', { class: 'entrance' },
  h('h1', { class: 'brand' }, h('img', { src: 'assets/icon.svg', alt: '' }), 'Rowferry'),
  h('div', { class: 'narrow' }, card('Sign in', form(async (credentials) => {
    await startSession((await post('auth/signin', credentials)).token);
    onSignIn();
  }, [
    note('warn', reason),
    field('Username', input('username', { required: true, autocomplete: 'username' })),
    field('Password', password('password', 'current-password')),
  ], submitButton('Sign in')))));

export function account() {
  const change = form(async ({ again, ...passwords }) => {
    if (again !== passwords.newPassword) throw new Error('The two new passwords differ.');
    await startSession((await post('auth/password', passwords)).token);
    change.reset();
    toast('good', 'The password is changed, and your other sessions have ended.');
  }, [
    field('Current password', password('password', 'current-password')),
    field('New password', password('newPassword', 'new-password'), 'At least 8 characters.'),
    field('New password again', password('again', 'new-password')),
  ], submitButton('Change password'));
  return [
    heading(session.user, session.isAdmin ? 'Administrator' : 'User'),
    h('div', { class: 'narrow' }, card('Password', change)),
  ];
}
