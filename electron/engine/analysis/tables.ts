import type { TableSpec } from '../../protocol/analysis.ts';
import { RowList } from '../model/row-list.ts';
import type { Trace } from '../model/trace.ts';
import type { Job } from '../query/job.ts';
import { nameIds } from '../query/names.ts';
import type { SliceSet } from '../query/slice-set.ts';
import { slicesNamed } from './labelled.ts';
import { FocusWalk } from './statistics/flame-graph.ts';
import { sliceColumns } from './statistics/slice-columns.ts';
import { Table } from './table.ts';

type Listed = Extract<TableSpec, { kind: 'slices' }>['of'];

export async function sliceTable(job: Job, trace: Trace, of: Listed, matches?: SliceSet): Promise<Table> {
  const ids = await listSlices(job, trace, of, matches);
  return new Table(ids, Object.values(sliceColumns(trace, ids)));
}

async function listSlices(job: Job, trace: Trace, of: Listed, matches?: SliceSet): Promise<Int32Array> {
  if (of !== 'matches' && 'focus' in of) return new FocusWalk(trace, of).slices(job);
  if (of !== 'matches') return (await slicesNamed(job, trace, of.selection, of.name, nameIds(trace))).members;
  const list = new RowList();
  await matches?.inSlabs(job, (members) => list.replace(list.length, list.length, members.slice()));
  return list.view();
}
