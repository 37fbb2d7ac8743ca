// The entries of a snapshot's history, in columns. A dict of the pickle becomes a row as soon as it is whole.

import { Float64Column, Int32Column, NONE } from '../../model/columns.ts';
import { RowList } from '../../model/row-list.ts';
import type { SliceBits } from '../../model/slice-bits.ts';
import type { Dict, Reviver } from './pickle.ts';
import { Stacks } from './stacks.ts';

export enum Action {
  Other = 0,
  Allocate = 1,
  Free = 2,
  Reserve = 3,
  Release = 4,
  Fail = 5,
}

/** A tensor stops counting as allocated when its free is requested, though other streams may hold its block for longer. */
const ACTIONS = new Map<unknown, Action>([
  ['alloc', Action.Allocate],
  ['free_requested', Action.Free],
  ['free', Action.Free],
  ['segment_alloc', Action.Reserve],
  ['segment_map', Action.Reserve],
  ['segment_free', Action.Release],
  ['segment_unmap', Action.Release],
  ['oom', Action.Fail],
]);

/** Stands in the pickle for an entry that changes no total. Every other entry becomes the negative of 2 + its row. */
const PASSED_OVER = -1;

export const figureIn = (dict: Dict, key: string): number => {
  const value = dict.get(key);
  return typeof value === 'number' && Number.isSafeInteger(value) && value >= 0 ? value : Number.NaN;
};

export class Entries {
  length = 0;
  readonly actions = new Int32Column();
  readonly stackIds = new Int32Column();
  /** For a failure, what the device had free. */
  readonly addresses = new Float64Column();
  readonly sizes = new Float64Column();
  readonly timesUs = new Float64Column();
  readonly stacks = new Stacks();

  readonly revive: Reviver = (dict) => {
    const file = dict.get('filename');
    if (typeof file === 'string')
      return this.stacks.frameOf(file, figureIn(dict, 'line') || 0, String(dict.get('name')));
    const stack = this.stacks.stackOf(dict.get('frames'));
    if (!dict.has('action')) return undefined;
    const action = ACTIONS.get(dict.get('action'));
    if (!action || Number.isNaN(figureIn(dict, 'size'))) return PASSED_OVER;
    const row = this.length++;
    this.actions.set(row, action);
    this.stackIds.set(row, stack);
    this.addresses.set(row, figureIn(dict, action === Action.Fail ? 'device_free' : 'addr'));
    this.sizes.set(row, figureIn(dict, 'size'));
    this.timesUs.set(row, figureIn(dict, 'time_us'));
    return -2 - row;
  };

  /** The rows of one device's list. Each row is handed out once, however often the pickle refers to it. */
  rowsIn(list: unknown, taken: SliceBits): Int32Array {
    const rows = new RowList();
    for (const item of Array.isArray(list) ? list.splice(0) : []) {
      const row = typeof item === 'number' ? -2 - item : NONE;
      if (Number.isInteger(row) && row >= 0 && row < this.length && taken.add(row)) rows.push(row);
    }
    return rows.view();
  }
}
