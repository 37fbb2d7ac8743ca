// Finding and parsing one JSON value among many.

/** From `endOfValue`: the bytes end first, or cannot be JSON. */
export const INCOMPLETE = -1;
export const INVALID = -2;

export const MAX_VALUE_BYTES = 64 << 20;

/** Far deeper than any record. It also ends the search soon where brackets were lost. */
export const MAX_DEPTH = 24;

const [QUOTE, BACKSLASH, COMMA, COLON] = [0x22, 0x5c, 0x2c, 0x3a];

/** Square brackets differ from braces in one bit. */
const opens = (byte: number) => (byte | 0x20) === 0x7b;
const closes = (byte: number) => (byte | 0x20) === 0x7d;
export const isBlank = (byte: number): boolean => byte <= 0x20;
const canFollowValue = (byte: number) => byte === COLON || byte === COMMA || closes(byte) || isBlank(byte);

/** Where the value that starts at `begin` ends. Only its strings and brackets are looked at. */
export function endOfValue(bytes: Buffer, begin: number): number {
  const { length } = bytes;
  let depth = 0;
  for (let at = begin; at < length; at++) {
    const byte = bytes[at] as number;
    if (byte === QUOTE) {
      for (at++; at < length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
      if (at + 1 >= length) return INCOMPLETE;
      if (!canFollowValue(bytes[at + 1] as number)) return INVALID;
      if (!depth) return at + 1;
    } else if (opens(byte)) {
      if (++depth > MAX_DEPTH) return INVALID;
    } else if (!depth) {
      if (canFollowValue(byte)) return at > begin ? at : INVALID;
    } else if (closes(byte) && !--depth) return at + 1;
  }
  return INCOMPLETE;
}

/** A quote after a letter or a digit ends a string, so this matches members and never text within a string. */
const LONG_INTEGER = /"(?<=\w")\s*:\s*(\d{16,})(?:\.0+)?(?=\s*[,}])/g;
const NOT_FINITE = /"(?<=\w")\s*:\s*-?(?:NaN|Inf(?:inity)?)(?=\s*[,}])/gi;

/** Members that a double might not hold become strings of digits. Undefined if it is not JSON. */
export function parseValue(bytes: Buffer, begin: number, end: number): unknown {
  const text = bytes.toString('utf8', begin, end).replace(LONG_INTEGER, '":"$1"');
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
