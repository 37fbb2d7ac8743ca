import type { Selection } from '../../../protocol/analysis.ts';
import type { Profile, StepChoice } from '../../../protocol/comparison.ts';
import type { Trace } from '../../model/trace.ts';
import { TraceError } from '../../model/trace-error.ts';
import type { Job } from '../../query/job.ts';
import { wholeOf } from '../../query/outline.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { workIn } from '../devices/device-work.ts';
import { devicesOf } from '../devices/devices.ts';
import { stepsByProcess } from '../devices/steps.ts';
import { firstUsesOf } from '../devices/warm-up.ts';
import { faultsOf } from '../findings/warnings.ts';
import { measureLoop, measureSteps, measureWhole } from './measure-devices.ts';
import { measureHostLoop, measureHostSteps, measureHostWhole } from './measure-host.ts';
import { chosenSteps, type Measured } from './measured.ts';

export interface Profiled {
  /** The time that the measures are of. */
  window: Selection;
  profile: Omit<Profile, 'figures'>;
  /** In the order of the profile's measures. */
  measured: Measured[];
}

export async function profileOf(job: Job, loaded: LoadedTrace, asked?: StepChoice): Promise<Profiled> {
  const { trace } = loaded;
  const bounds = wholeOf(trace);
  const steady = asked ? undefined : (await firstUsesOf(job, trace)).warmUp?.steady;
  const choice = asked ?? (steady && [[steady.first, steady.last]]);
  const steps = chosenSteps(trace, choice);
  const works = await workIn(job, trace, bounds);
  const first = works.length
    ? ((await measureSteps(job, loaded, steps)) ?? (await measureLoop(job, loaded, choice)))
    : ((await measureHostSteps(job, trace, steps)) ?? (await measureHostLoop(job, trace, choice)));
  if (choice && !first) throw new TraceError('it has no steps or loop to choose from');
  const measured = first ? [first] : [];
  if (!first || (first.measure.unit === 'repetition' && !choice))
    measured.push(await (works.length ? measureWhole(job, loaded) : measureHostWhole(job, trace, bounds)));
  const window = (choice && first?.range) ?? bounds;
  const doubts = await faultsOf(job, loaded, window, await workIn(job, trace, window));
  if (steady) doubts.warnings.push(`it starts with a warm-up, so only its steps from ${steady.first} on are compared`);
  return {
    window,
    profile: { setUp: setUpOf(trace), measures: measured.map(({ measure }) => measure), ...doubts },
    measured,
  };
}

function setUpOf(trace: Trace): Profile['setUp'] {
  const list = (values: string[]) => [...new Set(values)].filter(Boolean).join(', ');
  const [devices, sources] = [devicesOf(trace), trace.sourcesInOrder];
  return {
    Device: list(devices.map(({ model }) => model)),
    'Devices with work': String(devices.length),
    Steps: String(stepsByProcess(trace)[0]?.length ?? 0),
    Format: list(sources.map(({ format }) => format)),
    ...Object.fromEntries(sources.flatMap(({ setUp }) => [...setUp]).reverse()),
  };
}
