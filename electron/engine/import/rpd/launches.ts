import type { Database } from '../sqlite/database.ts';
import type { Cell } from '../sqlite/rows.ts';
import { type Args, sizeOf } from '../sqlite/schema.ts';
import { type Strings, stringsIn } from '../sqlite/strings.ts';

/** These take the size of the grid in work-items, where the others take blocks. */
const TAKES_GLOBAL_SIZE = /^hip(Ext|Hcc)ModuleLaunchKernel/;

/** What the calls that launch kernels and copies were given, by the id of the call. */
export class Launches {
  readonly strings: Strings;
  private readonly calls;
  readonly kernels;
  readonly copies;

  constructor(database: Database) {
    this.strings = stringsIn(database, 'rocpd_string', 'string');
    this.calls = database.rows('rocpd_api', ['apiName_id']).by('id');
    this.kernels = database
      .rows('rocpd_kernelapi', [
        ...(['gridX', 'gridY', 'gridZ', 'workgroupX', 'workgroupY', 'workgroupZ'] as const),
        ...(['stream', 'groupSegmentSize', 'privateSegmentSize', 'kernelName_id'] as const),
      ])
      .by('api_ptr_id');
    this.copies = database.rows('rocpd_copyapi', ['stream', 'size', 'kind', 'src', 'dst']).by('api_ptr_id');
  }

  kernelArgs(call: Cell): Args {
    const kernel = this.kernels.get(call);
    if (!kernel) return {};
    const isGlobal = TAKES_GLOBAL_SIZE.test(this.strings(this.calls.get(call)?.apiName_id) ?? '');
    const size = sizeOf(kernel.gridX, kernel.gridY, kernel.gridZ);
    const block = sizeOf(kernel.workgroupX, kernel.workgroupY, kernel.workgroupZ);
    return {
      grid: isGlobal ? size?.map((items, axis) => Math.ceil(items / (block?.[axis] || 1))) : size,
      block,
      'shared memory': kernel.groupSegmentSize,
      'private memory': kernel.privateSegmentSize,
      'stream handle': kernel.stream,
    };
  }

  copyArgs(call: Cell): Args {
    const copy = this.copies.get(call);
    return { bytes: copy?.size, from: copy?.src, to: copy?.dst, 'stream handle': copy?.stream };
  }
}
