// The REST API and its live feed, for the user of this tab.

const TOKEN = 'rowferry-token';

export const session = { user: null, isAdmin: false, temporalUi: null, onEnd: () => {} };

/** A template tag that escapes what it is given for a URL. */
export const path = (parts, ...values) =>
  parts.reduce((text, part, index) => text + encodeURIComponent(values[index - 1]) + part);

export const query = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value));

export async function call(method, route, body, headers) {
  const token = sessionStorage.getItem(TOKEN);
  const reply = await fetch(route, {
    method,
    headers: { 'Content-Type': 'application/json', ...(token && { Authorization: `Bearer ${token}` }), ...headers },
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Error('The API does not answer.');
  });
  const document = await reply.json().catch(() => ({}));
  if (reply.ok) return document;
  if (reply.status === 401 && token) endSession('Your session has ended. Sign in again.');
  throw Object.assign(new Error(document.detail ?? `The API answered ${reply.status}.`), { field: document.field });
}

export const get = (route) => call('GET', route);
export const post = (route, body) => call('POST', route, body);

/** Updates a resource, unless someone has changed it since it was read. */
export const replace = (route, body, { updatedAt }) => call('PUT', route, body, { 'If-Match': `"${updatedAt}"` });

/** Reads every page of a list. */
export async function all(route, member, page) {
  const reply = await get(`${route}?${query({ limit: 500, page })}`);
  return reply[member].concat(reply.next ? await all(route, member, reply.next) : []);
}

/** Starts a session with a new token, or with the one that this tab has stored. */
export async function startSession(token = sessionStorage.getItem(TOKEN)) {
  if (!token) return;
  sessionStorage.setItem(TOKEN, token);
  const me = await get('api/me');
  Object.assign(session, { user: me.username, isAdmin: me.role === 'ADMIN', temporalUi: me.temporalUi });
}

/** The token is kept if the API could not revoke it, so that the user can try again. */
export async function signOut() {
  await post('auth/signout');
  endSession();
}

function endSession(reason) {
  sessionStorage.removeItem(TOKEN);
  session.user = null;
  session.onEnd(reason);
}

/** Calls `show` with each message until `signal` aborts, and `setError` when the feed breaks or recovers. */
export function live(filter, signal, show, setError) {
  if (signal.aborted) return;
  const url = new URL(`api/live?${query(filter)}`, location.href);
  url.protocol = url.protocol.replace('http', 'ws');
  const socket = new WebSocket(url, ['bearer', sessionStorage.getItem(TOKEN)]);
  signal.addEventListener('abort', () => socket.close());
  socket.onmessage = (message) => {
    setError();
    show(JSON.parse(message.data));
  };
  socket.onclose = (event) => {
    if (signal.aborted) return;
    setError(`Live updates have stopped. ${event.reason} Trying again…`);
    // A refused socket gives no reason, so a request checks whether the session has ended.
    get('api/me').catch(() => {});
    setTimeout(() => live(filter, signal, show, setError), 2000);
  };
}
