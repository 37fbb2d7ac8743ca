import {
  DuckDBDecimalValue,
  DuckDBIntervalValue,
  type DuckDBResult,
  DuckDBTypeId,
  type DuckDBValueConverter,
  JsonDuckDBValueConverter,
} from '@duckdb/node-api';
import type { SqlColumn, SqlValue } from '../../protocol/sql.ts';

/** Any decimal of fewer digits survives a double. */
const EXACT_DECIMAL = 10n ** 15n;

export const toSqlValue: DuckDBValueConverter<SqlValue> = (value, type, converter) => {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (value instanceof DuckDBDecimalValue)
    return -EXACT_DECIMAL < value.value && value.value < EXACT_DECIMAL ? Number(String(value)) : String(value);
  if (value instanceof DuckDBIntervalValue) return String(value);
  return JsonDuckDBValueConverter(value, type, converter);
};

function kindOf(type: DuckDBTypeId): SqlColumn['kind'] {
  if (/INT(EGER)?$/.test(DuckDBTypeId[type])) return 'integer';
  return [DuckDBTypeId.FLOAT, DuckDBTypeId.DOUBLE, DuckDBTypeId.DECIMAL].includes(type) ? 'fraction' : 'other';
}

/** A name that repeats gets a number, as in `id:1`. */
export const columnsOf = (result: DuckDBResult): SqlColumn[] =>
  result.deduplicatedColumnNames().map((name, at) => ({ name, kind: kindOf(result.columnTypeId(at)) }));
