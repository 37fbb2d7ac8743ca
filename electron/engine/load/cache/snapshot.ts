// A trace as bytes: its objects in V8's format, and its typed arrays beside them as they are in memory.
import { DefaultDeserializer, DefaultSerializer } from 'node:v8';
import { Float64Column, Int32Column, UNSET_FLOATS, UNSET_INTS } from '../../model/columns.ts';
import { IdIndex } from '../../model/id-index.ts';
import { ProblemLog } from '../../model/problems.ts';
import { RangeSummary } from '../../model/range-summary.ts';
import { RowList } from '../../model/row-list.ts';
import { Source } from '../../model/source.ts';
import { EndTable, FlowTable, SampleTable, SliceTable } from '../../model/tables.ts';
import { TimeOrder } from '../../model/time-order.ts';
import { Label, Trace } from '../../model/trace.ts';
import { Channel, CounterTrack, Lane, Process, SliceTrack, Thread } from '../../model/tracks.ts';

/** V8 keeps an object's fields but not its class. */
const PROTOTYPES: object[] = [
  ...[Trace, Label, Source, ProblemLog, IdIndex, RowList, RangeSummary, TimeOrder, Float64Column, Int32Column],
  ...[SliceTable, EndTable, SampleTable, FlowTable, Process, Thread, Lane, SliceTrack, CounterTrack, Channel],
].map(({ prototype }) => prototype);

/** Columns know these by their identity. */
const SENTINELS: Numbers[] = [UNSET_FLOATS, UNSET_INTS];

/** An index that is filled on first use changes in place while it is this small, so it is copied at once. */
const MAX_COPIED_BYTES = 4096;

export type Numbers = Float64Array | Int32Array;

export interface Snapshot {
  objects: Buffer;
  arrays: Numbers[];
}

export function takeSnapshot(trace: Trace): Snapshot {
  const arrays: Numbers[] = [];
  const serializer = new DefaultSerializer();
  Object.assign(serializer, {
    _writeHostObject(array: Numbers) {
      const sentinel = SENTINELS.indexOf(array);
      const kept = array.byteLength <= MAX_COPIED_BYTES ? array.slice() : array;
      serializer.writeUint32(sentinel >= 0 ? sentinel : SENTINELS.length + arrays.push(kept) - 1);
    },
  });
  serializer.writeHeader();
  serializer.writeValue(findInstances(trace));
  return { objects: serializer.releaseBuffer(), arrays };
}

export function restoreSnapshot({ objects, arrays }: Snapshot): Trace {
  const all = [...SENTINELS, ...arrays];
  const deserializer = new DefaultDeserializer(objects);
  Object.assign(deserializer, { _readHostObject: () => all[deserializer.readUint32()] });
  deserializer.readHeader();
  const instances: object[][] = deserializer.readValue();
  for (const [index, prototype] of PROTOTYPES.entries())
    for (const instance of instances[index] ?? []) Object.setPrototypeOf(instance, prototype);
  return instances[0]?.[0] as Trace;
}

/** By class. */
function findInstances(trace: Trace): object[][] {
  const instances = new Map(PROTOTYPES.map((prototype) => [prototype, [] as object[]]));
  const seen = new Set<object>([trace]);
  for (const object of seen) {
    instances.get(Object.getPrototypeOf(object))?.push(object);
    if (object instanceof RowList) object.trim();
    const inner = object instanceof Map ? [...object].flat() : object instanceof Set ? object : Object.values(object);
    for (const value of inner) if (typeof value === 'object' && value && !ArrayBuffer.isView(value)) seen.add(value);
  }
  return [...instances.values()];
}
