// What a trace says, in a form that is quick to make for a large trace and is free of its ids.
import { crc32 } from 'node:zlib';
import { NONE } from '../model/columns.ts';
import { FlowFlag } from '../model/tables.ts';
import { flowInto } from '../query/flows.ts';
import { Job } from '../query/job.ts';
import { isDeviceWork, launchOf, opOf } from '../query/links.ts';
import { visitArgs } from '../query/slice-args.ts';

/** A sum, so that the order of its parts does not matter. */
class Digests extends Map {
  add(key, code) {
    this.set(key, (this.get(key) ?? 0) + code);
  }
}

/** An export may differ in ids, source names and the problems that it repaired. Args and the findings' texts hold those. */
export async function answersOf({ loaded, queries, overview, problems }, { isOfExport = false } = {}) {
  const { trace } = loaded;
  const { slices, flows } = trace;
  const ref = (slice) =>
    slice === NONE
      ? ''
      : [trace.labelOf(slice).name, slices.timeNs.get(slice) - overview.bounds.startNs, slices.durNs.get(slice)];
  const digests = new Digests();
  const nameCodes = trace.labels.map(({ name }) => crc32(name));
  // Numbers in place of text, since this runs for every slice.
  const numbers = new Float64Array(8);
  const put = (slice, at) => {
    numbers[at] = slice === NONE ? NONE : nameCodes[slices.label.get(slice)];
    numbers[at + 1] = slice === NONE ? 0 : slices.timeNs.get(slice) - overview.bounds.startNs || 0;
    numbers[at + 2] = slice === NONE ? 0 : slices.durNs.get(slice) || 0;
  };
  const codes = new Uint32Array(slices.length);
  const ids = Int32Array.from({ length: slices.length }, (_, id) => id);
  for (const slice of ids) {
    const { name, role } = trace.labelOf(slice);
    put(slice, 0);
    put(slices.parent.get(slice), 3);
    [numbers[6], numbers[7]] = [role, slices.lane.get(slice)];
    codes[slice] = crc32(numbers);
    digests.add(name, codes[slice]);
    if (isDeviceWork(role))
      digests.add(
        `links of ${name}`,
        crc32([launchOf(trace, slice), opOf(trace, slice)].map(ref).join(), codes[slice]),
      );
  }
  if (!isOfExport) {
    await visitArgs(new Job(), loaded, ids, (args, slice) => {
      let text = '';
      for (const [key, value] of args) text += `${key}=${value},`;
      digests.add('args', crc32(text, codes[slice]));
    });
    for (let point = 0; point < flows.length; point++)
      if (flows.has(point, FlowFlag.Arrives)) digests.add('flows', crc32(flowInto(trace, point).map(ref).join()));
  }
  const { devices, findings, warnings } = await queries.assess(overview.bounds);
  const verdicts = [...findings, ...warnings].map(({ kind, timeNs, text }) => [kind, timeNs, isOfExport || text]);
  const figures = (fields) => Object.entries(fields).filter(([key]) => /Ns$/.test(key) && !/^(start|end)Ns$/.test(key));
  return {
    digests: Object.fromEntries(digests),
    devices: devices.map(figures),
    steps: (await queries.steps()).map(figures),
    verdicts: verdicts.filter(([kind]) => !isOfExport || kind !== 'incomplete-trace'),
    own: isOfExport || [
      overview.totals,
      overview.groups.map(({ name, tracks }) => [name, tracks.map((track) => track.name)]),
      problems,
      queries.minimap(),
    ],
  };
}
