import type { Nanoseconds } from '../../../protocol/units.ts';
import { itemAt, NONE } from '../../model/columns.ts';
import { MEMORY_CATEGORY, type Process } from '../../model/tracks.ts';
import type { TraceBuilder } from '../builder.ts';
import { remember } from '../remember.ts';

/** Makes a memory object of each allocation, which lasts until the next record of its address. */
export class Allocations {
  /** The positions of those that the run did not free. */
  readonly unfreed = new Set<number>();
  private readonly rowsByAddress = new Map<Process, Map<string, number[]>>();
  private readonly times: Nanoseconds[] = [];
  private readonly positions: number[] = [];
  private readonly frees: boolean[] = [];

  constructor(private readonly builder: TraceBuilder) {}

  add(process: Process, address: string, isFree: boolean, timeNs: Nanoseconds, position: number): void {
    // Freeing a null pointer does nothing.
    if (isFree && Number(address) === 0) return;
    const ofProcess = remember(this.rowsByAddress, process, () => new Map<string, number[]>());
    remember(ofProcess, address, () => []).push(this.times.length);
    this.times.push(timeNs);
    this.positions.push(position);
    this.frees.push(isFree);
  }

  finish(runEndNs: Nanoseconds): void {
    const { builder, times, positions, frees } = this;
    for (const [process, ofProcess] of this.rowsByAddress) {
      const track = builder.processTrack(process, 'async', MEMORY_CATEGORY);
      const label = builder.plainLabel(MEMORY_CATEGORY, 'Allocation');
      for (const rows of ofProcess.values()) {
        rows.sort((a, b) => itemAt(times, a) - itemAt(times, b));
        for (const [index, row] of rows.entries()) {
          const [previous, next, position] = [rows[index - 1], rows[index + 1], itemAt(positions, row)];
          if (frees[row]) {
            if (previous === undefined || frees[previous]) builder.problems.add('stray-end', { byte: position });
            continue;
          }
          if (next === undefined) this.unfreed.add(position);
          const [startNs, endNs] = [itemAt(times, row), next === undefined ? runEndNs : itemAt(times, next)];
          builder.addSlice(track, label, startNs, endNs - startNs, position, NONE, NONE);
        }
      }
    }
    this.rowsByAddress.clear();
    for (const column of [times, positions, frees]) column.length = 0;
  }
}
