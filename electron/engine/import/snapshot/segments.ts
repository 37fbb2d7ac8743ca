// A snapshot's segments, which are the allocator's state at the end.

import { remember } from '../remember.ts';
import { figureIn } from './history.ts';
import type { Dict } from './pickle.ts';
import type { Stacks } from './stacks.ts';

export interface Block {
  address: number;
  bytes: number;
  stack: number;
}

export class DeviceState {
  /** Those that hold a tensor. */
  readonly blocks: Block[] = [];
  reservedBytes = 0;
  freeBetweenBytes = 0;
  largestFreeBytes = 0;
}

/** It empties the list, so that a pickle which refers to one list many times costs no more for that. */
export const takeDicts = (list: unknown): Dict[] =>
  Array.isArray(list) ? list.splice(0).filter((item) => item instanceof Map) : [];

/** By device. */
export function statesOf(segments: unknown, stacks: Stacks): Map<number, DeviceState> {
  const states = new Map<number, DeviceState>();
  for (const segment of new Set(takeDicts(segments))) {
    const state = remember(states, figureIn(segment, 'device') || 0, () => new DeviceState());
    state.reservedBytes += figureIn(segment, 'total_size') || 0;
    let [address, freeBytes, isUsed] = [figureIn(segment, 'address'), 0, false];
    for (const block of takeDicts(segment.get('blocks'))) {
      const bytes = figureIn(block, 'size') || 0;
      // In older snapshots, a block's frames are in its history.
      const stack = stacks.stackOf((takeDicts(block.get('history'))[0] ?? block).get('frames'));
      if (block.get('state') === 'active_allocated') state.blocks.push({ address, bytes, stack });
      if (block.get('state') === 'inactive') {
        freeBytes += bytes;
        state.largestFreeBytes = Math.max(state.largestFreeBytes, bytes);
      } else isUsed = true;
      address += bytes;
    }
    // The free pages of a segment that can grow are given back one by one.
    if (isUsed && segment.get('is_expandable') !== true) state.freeBetweenBytes += freeBytes;
  }
  return states;
}
