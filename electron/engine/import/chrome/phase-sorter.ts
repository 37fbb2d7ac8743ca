import { RowList } from '../../model/row-list.ts';
import { type Block, Flag, REPAIRED } from './rows.ts';

/** Lists a block's rows by how they are decoded. The lists are valid until the next block. */
export class PhaseSorter {
  private readonly complete = new RowList();
  private readonly flows = new RowList();
  private readonly others = new RowList();
  private readonly repaired = new RowList();

  sort(block: Block): Record<'complete' | 'flows' | 'others' | 'repaired', Int32Array> {
    const { complete, flows, others, repaired } = this;
    for (const list of [complete, flows, others, repaired]) list.length = 0;
    this.fill(block);
    return { complete: complete.view(), flows: flows.view(), others: others.view(), repaired: repaired.view() };
  }

  private fill(block: Block): void {
    const { complete, flows, others, repaired } = this;
    for (let row = 0; row < block.length; row++) {
      const phase = block.phase(row);
      const list = phase === 'X' ? complete : phase === 'f' || phase === 's' || phase === 't' ? flows : others;
      list.push(row);
      if (block.flags(row) & (REPAIRED | Flag.NonAscii)) repaired.push(row);
    }
  }
}
