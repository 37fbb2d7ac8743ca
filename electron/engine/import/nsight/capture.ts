// What an export says of the run as a whole.

import { rankOf } from '../launcher.ts';
import type { Database } from '../sqlite/database.ts';
import { textOf } from '../sqlite/schema.ts';

const settingsIn = (database: Database, ...tables: string[]) =>
  tables.flatMap((table) => [...database.rows(table, ['name', 'value'])]);

/** Times count from the start of the session, unless the export was told to make them wall-clock times. */
export function findStartNs(database: Database): bigint {
  const isNormalized = settingsIn(database, 'META_DATA_EXPORT', 'EXPORT_META_DATA').some(
    ({ name, value }) => /NORMALIZE/.test(textOf(name)) && value === 'true',
  );
  const [start] = database.rows('TARGET_INFO_SESSION_START_TIME', ['utcEpochNs']);
  const digits = textOf(start?.utcEpochNs);
  return !isNormalized && /^\d{1,19}$/.test(digits) ? BigInt(digits) : 0n;
}

export function findRank(database: Database, rankInName: number | undefined): number | undefined {
  const [rank, ...others] = new Set(Array.from(database.rows('MPI_RANKS', ['rank']), (row) => row.rank));
  if (others.length) return rankInName;
  if (typeof rank === 'number' && rank >= 0) return rank;

  const environment = settingsIn(database, 'META_DATA_CAPTURE', 'TARGET_INFO_SYSTEM_ENV')
    .filter(({ name }) => /ENVIRONMENT_VARIABLE$|^DeviceEnvironment$/.test(textOf(name)))
    .map(({ value }) => `;${value}`)
    .join('');
  return rankOf((name) => new RegExp(`;${name}="?([^;"]*)`).exec(environment)?.[1], rankInName);
}
