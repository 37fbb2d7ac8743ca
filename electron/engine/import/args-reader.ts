/** A bigint is written as a JSON number, with all its digits. */
export type ArgValue = string | number | bigint | ArgValue[];

/**
 * Decodes the args of a source that is not Chrome JSON. Callers that want many ask in about the order of the import.
 * A slice that an end event closed has that one's position too.
 */
export type ArgsReader = (position: number, endPosition?: number) => Promise<Map<string, ArgValue>>;

export function argJson(value: ArgValue): string {
  if (Array.isArray(value)) return `[${value.map(argJson).join(', ')}]`;
  const isText = typeof value === 'string' || (typeof value === 'number' && !Number.isFinite(value));
  return isText ? JSON.stringify(String(value)) : String(value);
}

/** As the details show it, and a search reads it. */
export const argText = (value: ArgValue): string => (typeof value === 'string' ? value : argJson(value));

/** Fills a row of `numbers` for each position, with each key's whole number or NaN. Positions rise, also from call to call. */
export type NumbersReader = (positions: Float64Array, keys: readonly string[], numbers: Float64Array) => Promise<void>;
