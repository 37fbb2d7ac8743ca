import type { TrackId } from '../../../protocol/units.ts';
import { itemAt } from '../../model/columns.ts';
import { SampleTable } from '../../model/tables.ts';
import { CounterTrack, holdsMemory } from '../../model/tracks.ts';
import type { Job } from '../../query/job.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import type { Device } from '../devices/devices.ts';
import { devicesOfRun } from '../devices/devices.ts';
import { MAX_KEPT_SOURCES, poolsOf } from './ledger.ts';

export interface MemoryCounter {
  track: CounterTrack;
  /** It is shown under this device or, without one, under the process that has this track. */
  device?: Device;
  home: TrackId;
}

/** Counters of allocated and reserved bytes, for the first sources. Their ids count down from `firstId`. */
export async function memoryCounters(job: Job, loaded: LoadedTrace, firstId: TrackId): Promise<MemoryCounter[]> {
  const { trace } = loaded;
  const [counters, samples]: [MemoryCounter[], SampleTable] = [[], new SampleTable()];
  for (const source of trace.sourcesInOrder.slice(0, MAX_KEPT_SOURCES)) {
    for (const { ledger, entries, name, process, device: number, hasReserved } of await poolsOf(job, loaded, source)) {
      const home = trace.trackOf(itemAt(ledger.slices, entries.at(0)));
      // Memory objects have a track and a tab of their own.
      if (holdsMemory(home)) continue;
      const device = devicesOfRun(trace, process).find((one) => one.process.ownPid === String(number));
      const series = { allocated: ledger.allocated, ...(hasReserved && { reserved: ledger.reserved }) };
      for (const [title, values] of Object.entries(series)) {
        const track = new CounterTrack(firstId - counters.length, process, `${name} memory ${title} (B)`, samples);
        let last = Number.NaN;
        await job.forEach(entries.view(), (entry) => {
          if (values[entry] === last) return;
          last = values[entry] ?? 0;
          samples.timeNs.set(samples.length, ledger.timesNs[entry] ?? 0);
          samples.value.set(samples.length, last);
          track.order.sorted.push(samples.length++);
        });
        track.values.update(0);
        counters.push({ track, device, home: home.id });
      }
    }
  }
  return counters;
}
