import { deviceOfPlane } from '../../dialects/xla.ts';
import { TraceError } from '../../model/trace-error.ts';
import type { TraceBuilder } from '../builder.ts';
import type { Input } from '../format.ts';
import { ReadAhead } from '../source/read-ahead.ts';
import { POSITIONS_PER_BYTE } from '../split-positions.ts';
import { type FieldVisitor, visitFields } from './fields.ts';
import { type HloOps, LineWriter } from './line-writer.ts';
import { type Plane, readPlanes } from './planes.ts';
import { giveArgs } from './read-args.ts';

/** As in XProf's own JSON, where a host's pid is 701. A device has its number. */
const FIRST_OTHER_PID = 701;

export async function* readSpace(input: Input, builder: TraceBuilder): AsyncGenerator<number | undefined> {
  const { source, problems } = builder;
  const { bytes } = input.file;
  const report: FieldVisitor['report'] = (kind, byte) => {
    if (kind !== 'cut-off' || !problems.has(kind))
      problems.add(kind, { byte: POSITIONS_PER_BYTE * byte, excerpt: `at byte ${byte}` });
  };
  const { planes, errors } = await readPlanes(bytes, report);
  await giveArgs(input, planes);
  for (const error of errors) if (/dropped|too many|truncat/i.test(error)) source.reportLoss(error, true);
  const startNs = planes.map((plane) => plane.named(plane.stats).get('profile_start_time')).find(Boolean);
  source.clockOffsetNs = typeof startNs === 'bigint' && startNs < 2n ** 62n ? startNs : 0n;

  const [file, hloOps, pids] = [new ReadAhead(bytes), new Map() as HloOps, new Set<string>()];
  // Devices come first, since only their events say which HLO op a launch is for.
  const isDevice = ({ name }: Plane) => Number(Boolean(deviceOfPlane(name)));
  const used = planes.filter(({ lines }) => lines.length).sort((a, b) => isDevice(b) - isDevice(a));
  const allBytes = used.reduce((sum, { range }) => sum + range.to - range.from, 0);
  let [doneBytes, otherPid] = [0, FIRST_OTHER_PID];
  for (const plane of used) {
    const [type, number] = deviceOfPlane(plane.name) ?? [];
    const process = builder.process(number && !pids.has(number) ? number : String(otherPid++));
    const stats = plane.named(plane.stats);
    pids.add(process.pid);
    process.name = plane.name;
    if (type) process.labels.add(`${type} ${number}`);
    process.deviceName = String(stats.get('gpu_device_name') ?? stats.get('device_type_string') ?? '');
    for (const range of plane.lines) {
      const line = new LineWriter(builder, plane, process, hloOps, report);
      for await (const at of visitFields(file, range, line)) yield (doneBytes + at - plane.range.from) / allBytes;
      line.finish();
    }
    doneBytes += plane.range.to - plane.range.from;
  }
  if (!source.eventCount)
    throw new TraceError(
      `the XPlane ${problems.list().length ? 'is cut off or damaged before its first whole event' : 'holds no event'}`,
    );
}
