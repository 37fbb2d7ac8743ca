// The args that many events share. See `ArgSets` and native/addon/scanner/arg_sets.h.

import { CORRELATION_KEYS, EXTERNAL_ID_KEYS, SERIAL_KEYS } from '../dialects/registry.ts';
import { itemAt, NONE } from '../model/columns.ts';
import { argsOfEvent } from './chrome/read-args.ts';

/** The columns of the slice table that hold what is lifted out of a set. In its text, slot n is the character n + 1. */
export const ID_SLOTS = ['correlation', 'externalId', 'serial0', 'serial1', 'serial2'] as const;

// biome-ignore lint/suspicious/noControlCharactersInRegex: strict JSON has none of these, so they can stand for ids.
const MARK = /[\x01-\x05]/g;

const KEYS_OF_SLOTS = [CORRELATION_KEYS, EXTERNAL_ID_KEYS, ...SERIAL_KEYS];
const SLOTS_BY_KEY = new Map(KEYS_OF_SLOTS.flatMap((keys, slot) => keys.map((key) => [key, slot])));

/** The slots from this one on have columns that hold nothing else. */
export const FIRST_SERIAL_SLOT = 2;

/**
 * The text of the set that holds these args. `ids` has a place for each slot. It comes with the slice's correlation id
 * and external id and with NONE for the others, which are filled in.
 */
export function setTextOf(args: Map<string, string>, ids: Int32Array): string {
  let text = '';
  for (const [key, value] of args) {
    const slot = SLOTS_BY_KEY.get(key) ?? NONE;
    const id = slot === NONE ? NONE : Number(value) | 0;
    const isLifted = id >= 0 && String(id) === value && ids[slot] === (slot < FIRST_SERIAL_SLOT ? id : NONE);
    if (isLifted) ids[slot] = id;
    text += `,${JSON.stringify(key)}:${isLifted ? String.fromCharCode(slot + 1) : JSON.stringify(value)}`;
  }
  return `{${text.slice(1)}}`;
}

export class ArgSet {
  /** In the source's order, and as the details show them. An id has a slot in place of a value. */
  readonly entries: { key: string; value: string; slot: number }[];
  /** Without the ids. */
  readonly shared: ReadonlyMap<string, string>;

  constructor(text: string) {
    const argsWith = (id: (mark: string) => string) => [...argsOfEvent(`{"args":${text.replace(MARK, id)}}`)];
    const slots = argsWith((mark) => String(mark.charCodeAt(0)));
    this.entries = argsWith(() => '0').map(([key, value], at) => {
      const [, marked] = itemAt(slots, at);
      return { key, value, slot: marked === value ? NONE : Number(marked) - 1 };
    });
    this.shared = new Map(this.entries.flatMap(({ key, value, slot }) => (slot === NONE ? [[key, value]] : [])));
  }
}
