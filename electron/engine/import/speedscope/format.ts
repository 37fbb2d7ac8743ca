// speedscope's own format, as py-spy writes it. Samples have weights and no times, so they are laid end to end.
import { STATES } from '../../../protocol/samples.ts';
import { frameName, isWaitingFrame } from '../../dialects/frames.ts';
import { NONE } from '../../model/columns.ts';
import { UNFINISHED } from '../../model/tables.ts';
import { NotATrace } from '../../model/trace-error.ts';
import type { Thread } from '../../model/tracks.ts';
import type { TraceBuilder } from '../builder.ts';
import type { Format } from '../format.ts';
import { type Members, readDocument } from '../json/document.ts';
import { listOf, memberOf, textOf } from '../json/values.ts';
import { SampleCollector } from '../sample-collector.ts';
import { StackTree } from '../stack-tree.ts';

const UNITS_NS = new Map<unknown, number>([
  ['nanoseconds', 1],
  ['microseconds', 1e3],
  ['milliseconds', 1e6],
  ['seconds', 1e9],
]);

const PY_SPY_THREAD = /^(?:Process (\d+) )?Thread (\w+) "(.*)"$/s;

export const speedscope: Format = {
  name: 'speedscope',
  recognises: ({ head }) =>
    /^\s*\{[^[]*("https:\\?\/\\?\/www\.speedscope\.app|"shared"\s*:\s*\{\s*"frames"|"profiles"\s*:\s*\[\s*\{\s*"type")/.test(
      new TextDecoder().decode(head),
    ),
  reopen: async () => {},
  async *read({ file }, builder) {
    const [document, collector] = [{} as Members, new SampleCollector(builder)];
    yield* readDocument(file.bytes, 'profiles', document, builder.problems);
    builder.source.isOriginGuessed = true;
    const names = listOf(memberOf(document.shared, 'frames')).map((frame) =>
      frameName({
        func: textOf(memberOf(frame, 'name')),
        file: textOf(memberOf(frame, 'file')),
        line: Number(memberOf(frame, 'line')) || 0,
      }),
    );
    // The format has no states, so with py-spy's --idle only the innermost frame tells that a thread waits.
    const waits = names.map(isWaitingFrame);
    // py-spy writes the frames last, so a file that is cut off has lost their names.
    const nameOf = (frame: unknown) => names[Number(frame)] || `Frame ${textOf(frame)}`;
    const tree = new StackTree<unknown>(collector.writer, (frame) => [
      nameOf(frame),
      /\.py\(|^</.test(nameOf(frame)) ? 'python' : '',
    ]);
    for (const [at, profile] of listOf(document.profiles).entries()) {
      const unit = memberOf(profile, 'unit');
      const unitNs = UNITS_NS.get(unit);
      if (typeof unit === 'string' && !unitNs && !builder.problems.list().length)
        throw new NotATrace(
          `it is a speedscope profile whose unit, "${unit.slice(0, 20)}", is no time; open it in speedscope`,
        );
      const [title, toNs] = [
        textOf(memberOf(profile, 'name')),
        (value: unknown) => Math.round(Number(value) * (unitNs ?? Number.NaN)),
      ];
      const [, pid = '0', tid = String(at), name = title] = PY_SPY_THREAD.exec(title) ?? [];
      const thread = builder.thread(pid, tid);
      thread.name = name;
      addEvents(builder, thread, listOf(memberOf(profile, 'events')), nameOf, toNs);
      const [samples, weights] = [listOf(memberOf(profile, 'samples')), listOf(memberOf(profile, 'weights'))];
      let startNs = toNs(memberOf(profile, 'startValue') ?? 0);
      for (let sample = 0; sample < Math.min(samples.length, weights.length); sample++) {
        const weightNs = toNs(weights[sample]);
        const frames = listOf(samples[sample]);
        const state = waits[Number(frames.at(-1))] ? STATES.asleep : undefined;
        if (weightNs) collector.add(thread, { startNs, weightNs, stack: tree.find(frames), state, position: 0 });
        startNs += weightNs || 0;
      }
    }
    yield* collector.writeOrRefuse('the speedscope profile');
  },
};

/** Each opens or closes a frame. */
function addEvents(
  builder: TraceBuilder,
  thread: Thread,
  events: unknown[],
  nameOf: (frame: unknown) => string,
  toNs: (value: unknown) => number,
): void {
  for (const event of events) {
    const [timeNs, position] = [toNs(memberOf(event, 'at')), 8 * builder.source.eventCount++];
    const label = builder.plainLabel('', nameOf(memberOf(event, 'frame')));
    if (memberOf(event, 'type') === 'C')
      builder.addEnd(builder.channel(thread), thread.process, label, timeNs, position, 0);
    else
      builder.awaitEnd(
        builder.channel(thread),
        builder.addSlice(builder.trackFor(thread, label), label, timeNs, UNFINISHED, position, NONE, NONE),
        0,
      );
  }
}
