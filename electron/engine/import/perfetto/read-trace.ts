import { formatCount } from '../../../protocol/units.ts';
import { TraceError } from '../../model/trace-error.ts';
import type { TraceBuilder } from '../builder.ts';
import type { Input } from '../format.ts';
import { readSnapshot, SharedClocks } from './clocks.ts';
import { Descriptors, readDescriptor } from './descriptors.ts';
import { PacketDecoder, type Report } from './packet-decoder.ts';
import { PacketStream } from './packet-stream.ts';
import { argsReader } from './read-args.ts';
import { Tasks } from './tasks.ts';
import { Tracks } from './tracks.ts';

/** How much of the time the first pass takes. */
const SURVEY_SHARE = 0.2;

/** Two passes, since a track's descriptor and a clock's snapshot may come after the events that need them. */
export async function* readTrace(
  input: Input,
  builder: TraceBuilder,
  chunkBytes?: number,
): AsyncGenerator<number | undefined> {
  const { bytes } = input.file;
  const { source } = builder;
  const descriptors = new Descriptors();
  const clocks = new SharedClocks();
  const tasks = new Tasks(builder);
  let session = 0;
  const survey = new PacketStream(bytes, {
    add({ startsSession, descriptorAt, snapshotAt, processTreeAt }, wire) {
      if (processTreeAt) tasks.addTree(wire, processTreeAt);
      if (startsSession) session++;
      if (descriptorAt) descriptors.add(wire, descriptorAt, session);
      if (snapshotAt) clocks.add(readSnapshot(wire, snapshotAt));
    },
  });
  for await (const fraction of survey.read(chunkBytes)) yield fraction && fraction * SURVEY_SHARE;
  clocks.settle();
  source.hasBytePositions = !survey.blocks.length;

  const report: Report = (kind, position, detail) => {
    const place = !source.hasBytePositions && `in the packet at byte ${formatCount(stream.byte)}`;
    const excerpt = source.problems.has(kind) ? '' : [detail, place].filter(Boolean).join(', ');
    source.problems.add(kind, { byte: position, excerpt: excerpt || undefined });
  };
  const decoder = new PacketDecoder(builder, new Tracks(builder, descriptors), tasks, clocks, report);
  const stream: PacketStream = new PacketStream(bytes, {
    add(packet, wire, position) {
      decoder.add(packet, wire, position);
      // Only to have its damage reported, which the survey does not do.
      if (packet.descriptorAt) readDescriptor(wire, packet.descriptorAt, 0);
    },
    report,
  });
  const notes = { blocks: survey.blocks, histories: decoder.histories, endsWithArgs: decoder.endsWithArgs.stretches };
  source.importerNotes = notes;
  input.argsReader = () => argsReader(bytes, notes);
  for await (const fraction of stream.read(chunkBytes)) yield fraction && SURVEY_SHARE + fraction * (1 - SURVEY_SHARE);

  yield* decoder.finish();
  if (source.problems.has('undrawn-packet')) source.counts.set('Packets', { 'not drawn': decoder.undrawn });
  if (!source.eventCount && !builder.trace.slices.length) refuseUnlessEmptyTrace(builder);
}

function refuseUnlessEmptyTrace({ problems }: TraceBuilder): void {
  if (problems.has('cut-off') || problems.has('gzip-cut-off'))
    throw new TraceError('the Perfetto trace ends before its first whole event');
  if (problems.has('damaged-record') || problems.has('gzip-damaged'))
    throw new TraceError('the Perfetto trace is damaged, and no event in it can be read');
}
