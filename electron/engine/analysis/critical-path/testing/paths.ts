import { Job } from '../../../query/job.ts';
import { findCriticalPath } from '../critical-path.ts';

export const sum = (values) => [...values].reduce((total, value) => total + value, 0);

/** The ids of a trace's slices that pass a test, in time order. */
export function slicesWhere({ loaded: { trace } }, passes) {
  const { timeNs, length } = trace.slices;
  const ids = Array.from({ length }, (_, slice) => slice);
  return ids.filter((slice) => passes(trace.labelOf(slice), slice)).sort((a, b) => timeNs.get(a) - timeNs.get(b));
}

/** The window is the whole trace by default, and a step is a slice or its name. A row is "name before+inside" in µs. */
export async function pathOf(opened, { step: given, ...range } = {}) {
  const { loaded, overview } = opened;
  const { slices } = loaded.trace;
  const step = typeof given === 'string' ? slicesWhere(opened, ({ name }) => name === given)[0] : given;
  const times = step === undefined ? overview.bounds : { startNs: slices.timeNs.get(step), endNs: slices.endNs(step) };
  const path = await findCriticalPath(new Job(new AbortController().signal), loaded, { ...times, ...range, step });
  const nameOf = (slice) => loaded.trace.labelOf(slice).name;
  const parts = Object.entries(path.partsNs).filter(([, ns]) => ns);
  const totalNs = sum(Object.values(path.partsNs));
  return {
    ...path,
    totalNs,
    coverage: totalNs / (times.endNs - times.startNs),
    partsUs: Object.fromEntries(parts.map(([part, ns]) => [part, ns / 1000])),
    rows: Array.from(path.slices, (id, at) => `${nameOf(id)} ${path.beforeNs[at] / 1000}+${path.insideNs[at] / 1000}`),
    hopNames: path.hops.map((hop) => hop.map(nameOf).join(' > ')),
  };
}
