// Makes or changes a job.
import { all, get, path, post, query, replace, session } from '../api.js';
import { fill, h } from '../dom.js';
import { join, split } from '../job-draft.js';
import { fireTimes, planCard } from '../previews.js';
import { tablePicker } from '../table-picker.js';
import { card, check, field, form, heading, input, note, select, submitButton } from '../widgets.js';

const MODES = [
  ['complete', 'Complete: replace the rows'],
  ['complete-atomic', 'Atomic: replace the rows in one transaction'],
  ['incremental', 'Incremental: update and insert by key'],
  ['append', 'Append: add the rows'],
];

const OVERLAPS = [
  ['skip', 'Skip the firing'],
  ['buffer-one', 'Run once afterwards'],
  ['buffer-all', 'Queue every firing'],
  ['cancel-other', 'Cancel the earlier run'],
  ['terminate-other', 'Terminate the earlier run'],
  ['allow-all', 'Run both at once'],
];

const stack = (...content) => h('div', { class: 'stack' }, content);

function parsed(text) {
  try {
    const settings = JSON.parse(text.trim() || '{}');
    if (settings?.constructor === Object) return settings;
  } catch (failure) {
    throw new Error(`The further settings are not valid JSON: ${failure.message}`);
  }
  throw new Error('The further settings must be a JSON object.');
}

/** Returns the card, and a function that gives the schedule. */
function scheduleCard(saved = {}) {
  const cron = input('schedule.cron', { value: saved.cron, placeholder: '0 2 * * *' });
  const zone = input('schedule.timeZone', { value: saved.timeZone ?? 'UTC', list: 'zones' });
  const overlap = select('schedule.overlap', OVERLAPS, saved.overlap);
  const preview = h('div', { role: 'status' });
  const value = () => (cron.value.trim()
    ? { cron: cron.value, timeZone: zone.value, overlap: overlap.value, catchUpSeconds: saved.catchUpSeconds }
    : undefined);
  let typing;
  const oninput = () => {
    clearTimeout(typing);
    const timer = setTimeout(async () => {
      const shown = value() && await post('api/schedules/preview', value()).then(fireTimes, (failure) => note('warn', failure.message));
      if (timer === typing) fill(preview, shown);
    }, 300);
    typing = timer;
  };
  oninput();
  return [card('Schedule', h('div', { class: 'stack', oninput },
    h('div', { class: 'row' },
      field('Cron expression', cron, 'Unix, Quartz, @daily or @every 90m. Empty for none.'),
      field('Time zone', zone),
      field('If the last run has not ended', overlap)),
    h('datalist', { id: 'zones' }, ['UTC', ...Intl.supportedValuesOf('timeZone')].map((name) => h('option', { value: name }))),
    preview)), value];
}

export async function jobForm(name) {
  const [connections, saved] = await Promise.all([all('api/connections', 'connections'), name && get(path`api/jobs/${name}`)]);
  const [fields, rest] = split(saved?.replication ?? {});
  const chosen = new Set(fields.tables);
  const [picker, listTables] = tablePicker(chosen);
  const [schedule, scheduleValue] = scheduleCard(saved?.schedule);
  const plan = h('div', { hidden: true });
  const incremental = stack(
    field('Watermark column', input('incremental.watermarkColumn', { value: fields.watermark }),
      'Grows when a row changes, such as updated_at. Empty to read every row.'),
    check('Delete rows that are gone from the source', { name: 'deleteMissing', checked: fields.deleteMissing }));
  incremental.hidden = fields.mode !== 'incremental';
  const side = (end, attributes) => select(`${end}.connection`,
    [['', rest[end]?.connect ? 'The URL in the further settings' : 'Choose…'], ...connections.map((connection) => connection.name)],
    fields[end], { required: !rest[end]?.connect, ...attributes });

  async function submit(values, button) {
    const replication = join({
      source: values['source.connection'],
      sink: values['sink.connection'],
      tables: [...chosen],
      mode: values.mode,
      verify: 'verify' in values,
      watermark: values['incremental.watermarkColumn'],
      deleteMissing: 'deleteMissing' in values,
    }, parsed(values.rest));
    if (button === 'plan') {
      fill(plan, planCard(await post(`api/plans?${query({ job: name })}`, replication)));
      plan.hidden = false;
      plan.scrollIntoView({ block: 'nearest' });
    } else if (button === 'run') {
      location.hash = path`#/runs/${(await post('api/replications', replication)).id}`;
    } else {
      const body = { name: values.name || undefined, replication, schedule: scheduleValue() };
      const reply = await (name ? replace(path`api/jobs/${name}`, body, saved) : post('api/jobs', body));
      location.hash = path`#/jobs/${reply.name}`;
    }
  }

  const source = side('source', {
    onchange: () => {
      chosen.clear();
      listTables(source.value);
    },
  });
  listTables(fields.source);
  return [
    heading(name ? `Edit ${name}` : 'New job', !session.isAdmin && 'You can run it once. An administrator can save and schedule it.'),
    connections.length === 0 && note('warn', ['A job copies between ', h('a', { href: '#/connections' }, 'connections'), ', and you have none yet.']),
    form(submit, [
      h('div', { class: 'columns' },
        card('From', stack(field('Source', source), picker)),
        card('To', stack(
          field('Sink', side('sink'), 'Missing tables are created.'),
          field('Mode', select('mode', MODES, fields.mode, {
            onchange: (event) => { incremental.hidden = event.target.value !== 'incremental'; },
          })),
          incremental,
          check('Verify the copy afterwards', { name: 'verify', checked: fields.verify }),
          h('details', { open: Object.keys(rest).length > 0 }, h('summary', {}, 'Further settings'),
            field('Job document', h('textarea', { name: 'rest', rows: 6, spellcheck: 'false', placeholder: '{"jobs": 4, "transforms": ["email=lower"]}' },
              Object.keys(rest).length > 0 && JSON.stringify(rest, null, 2)), 'JSON, added to the fields of this form.'))))),
      session.isAdmin && [schedule, !name && card(null, field('Name', input('name', { maxlength: 64 }), 'Needed to save the job.'))],
    ], [
      // Enter presses the first button, so that one must be harmless.
      submitButton('Preview plan', 'plan', ''),
      !name && submitButton('Run once', 'run', session.isAdmin ? '' : 'primary'),
      session.isAdmin && submitButton('Save job', 'save'),
    ]),
    plan,
  ];
}
