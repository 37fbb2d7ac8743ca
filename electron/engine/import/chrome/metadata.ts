import { parseDuration } from '../../../protocol/units.ts';
import type { Trace } from '../../model/trace.ts';
import type { Thread } from '../../model/tracks.ts';

/** Applies an `M` event. Of two that say different things, the later wins. */
export function applyMetadata(trace: Trace, thread: Thread, name: string, args: [key: string, value: string][]): void {
  const arg = (wanted: string) => args.findLast(([key]) => key === wanted)?.[1] ?? '';
  const sortIndex = () => {
    const index = Number.parseFloat(arg('sort_index'));
    return Number.isFinite(index) ? index : undefined;
  };
  switch (name) {
    case 'process_name':
      thread.process.name = arg('name').trim();
      break;
    case 'process_labels':
      if (arg('labels')) thread.process.labels.add(arg('labels'));
      break;
    case 'process_sort_index':
      thread.process.sortIndex = sortIndex();
      break;
    case 'thread_name':
      thread.name = arg('name').trim();
      break;
    case 'thread_sort_index':
      thread.sortIndex = sortIndex();
      break;
    // An export of several sources writes this after the name that has the rank in it.
    case 'process_source':
      thread.process.formerly = {
        source: arg('source'),
        rank: /^\d+$/.test(arg('rank')) ? Number(arg('rank')) : undefined,
        pid: arg('pid'),
      };
      thread.process.name = arg('name');
      thread.process.deviceName = arg('device');
      break;
    case 'thread_lifetime':
      applyLife(trace, thread, arg);
      break;
  }
}

/** What the export of a recording says about a thread. It comes after the events, which have set the origin. */
function applyLife(trace: Trace, thread: Thread, arg: (key: string) => string): void {
  const [startNs, endNs] = ['start', 'end'].map((key) => parseDuration(`${arg(key)}us`));
  if (startNs === undefined || endNs === undefined) return;
  const offsetOf = (timeNs: bigint) => Number(timeNs + BigInt(thread.process.source.zeroNs));
  thread.life = {
    startNs: offsetOf(startNs),
    endNs: offsetOf(endNs),
    systemId: Number(arg('system id')),
    index: Number(arg('index')),
    sequence: Number(arg('sequence')),
    handle: arg('handle'),
  };
  trace.threadTrack(thread, 'thread');
}
