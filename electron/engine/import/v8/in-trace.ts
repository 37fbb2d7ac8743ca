import type { TraceBuilder } from '../builder.ts';
import { memberOf, parseValue, textOf } from '../json/values.ts';
import { remember } from '../remember.ts';
import { SampleCollector } from '../sample-collector.ts';
import { V8Profile } from './profile.ts';

/** The events of a DevTools trace that hold samples. Chunks come from the profiler's thread, and "Profile" from the sampled one. */
export const PROFILE_EVENTS = ['Profile', 'ProfileChunk', 'CpuProfile'];

export class ProfilesInTrace {
  private readonly profiles = new Map<string, V8Profile>();

  constructor(private readonly builder: TraceBuilder) {}

  add(json: string): void {
    const event = parseValue(json);
    const [name, pid, tid, id] = ['name', 'pid', 'tid', 'id'].map((key) => textOf(memberOf(event, key)));
    const data = memberOf(memberOf(event, 'args'), 'data');
    const whole = memberOf(data, 'cpuProfile');
    const profile = remember(this.profiles, `${pid} ${id || this.profiles.size}`, () => new V8Profile());
    profile.add(whole, memberOf(data, 'timeDeltas'));
    if (name === 'ProfileChunk') return;
    profile.thread = this.builder.thread(pid ?? '', tid ?? '');
    profile.startUs = Number(memberOf(whole ?? data, 'startTime')) || 0;
  }

  write(position: number): void {
    const collector = new SampleCollector(this.builder);
    for (const profile of this.profiles.values()) profile.collect(this.builder, collector, position);
    for (const _ of collector.write());
  }
}
