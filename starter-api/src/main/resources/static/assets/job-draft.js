// Splits a job document into the form's fields and the remaining settings, and joins them again.

export function split(replication) {
  const rest = structuredClone(replication);
  const take = (object, name) => {
    const value = object?.[name];
    delete object?.[name];
    return value;
  };
  const isPlain = (table) => Object.keys(table).length === 1;
  const tables = take(rest, 'tables') ?? [];
  const fields = {
    source: take(rest.source, 'connection'),
    sink: take(rest.sink, 'connection'),
    tables: [take(rest.source, 'table'), ...tables.filter(isPlain).map((table) => table.source)].filter(Boolean),
    mode: take(rest, 'mode'),
    verify: take(rest, 'verify'),
    // With another mode, the job's incremental settings serve tables that have a mode of their own.
    watermark: replication.mode === 'incremental' && take(rest.incremental, 'watermarkColumn'),
    deleteMissing: replication.mode === 'incremental' && take(rest.incremental, 'deleteMissing'),
  };
  rest.tables = tables.filter((table) => !isPlain(table));
  for (const [name, value] of Object.entries(rest)) {
    if (typeof value === 'object' && Object.keys(value).length === 0) delete rest[name];
  }
  return [fields, rest];
}

export function join(fields, rest) {
  const job = { mode: fields.mode, verify: fields.verify, ...rest };
  job.source = { connection: fields.source, ...rest.source };
  job.sink = { connection: fields.sink, ...rest.sink };
  if (fields.tables.length === 1 && !rest.tables && !job.source.tables) job.source.table ??= fields.tables[0];
  else job.tables = fields.tables.map((source) => ({ source })).concat(rest.tables ?? []);
  if (fields.mode === 'incremental') {
    job.incremental = { watermarkColumn: fields.watermark, deleteMissing: fields.deleteMissing, ...rest.incremental };
  }
  return job;
}
