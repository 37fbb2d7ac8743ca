// The values that the scanner finds, as JavaScript's.

/** A quote after a letter or a digit ends a string, so this matches members and never text within a string. */
const LONG_INTEGER = /"(?<=\w")\s*:\s*(\d{16,})(?:\.0+)?(?=\s*[,}])/g;
const NOT_FINITE = /"(?<=\w")\s*:\s*-?(?:NaN|Inf(?:inity)?)(?=\s*[,}])/gi;

/** Members that a double might not hold become strings of digits. Undefined if it is not JSON. */
export function parseValue(json: string): unknown {
  const text = json.replace(LONG_INTEGER, '":"$1"');
  // A derived counter that divides by zero is written as a bare word.
  return tryToParse(text) ?? tryToParse(text.replace(NOT_FINITE, '":null'));
}

function tryToParse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Undefined if the value is no object. */
export function memberOf(value: unknown, key: string): unknown {
  return (value as Record<string, unknown> | null | undefined)?.[key];
}

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** A string or a number, or the number in a handle. Empty for anything else. */
export function textOf(value: unknown): string {
  const plain = typeof value === 'object' ? memberOf(value, 'handle') : value;
  return typeof plain === 'string' ? plain : typeof plain === 'number' ? String(plain) : '';
}
