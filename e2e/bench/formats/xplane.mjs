import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { encode } from './perfetto.mjs';

/** @typedef {[name: string, startNs: number, durNs: number, stats?: Record<string, string | number>]} Event */

/** One plane of an XSpace. @type {(name: string, lines: Record<string, Event[]>, stats?: Record<string, string | bigint>) => Buffer} */
export function planeOf(name, lines, stats = {}) {
  const [kinds, statNames] = [new Map(), new Map()];
  const idIn = (/** @type {Map<string, number>} */ ids, /** @type {string} */ key) =>
    ids.get(key) ?? ids.set(key, ids.size + 1).size;
  const statsOf = (own = {}) =>
    Object.entries(own).map(([key, value]) => ({
      1: idIn(statNames, key),
      [typeof value === 'string' ? 5 : 3]: value,
    }));
  const entriesOf = (/** @type {Map<string, number>} */ ids) =>
    Array.from(ids, ([key, id]) => ({ 1: id, 2: { 1: id, 2: key } }));
  const own = Object.entries(lines).map(([title, events], id) => ({
    1: id,
    2: title,
    4: events.map(([kind, startNs, durNs, more]) => ({
      1: idIn(kinds, kind),
      2: 1000 * startNs,
      3: 1000 * durNs,
      4: statsOf(more),
    })),
  }));
  const planeStats = statsOf(stats);
  return Buffer.from(encode({ 1: { 2: name, 3: own, 4: entriesOf(kinds), 5: entriesOf(statNames), 6: planeStats } }));
}

/** Each launch has a Python frame around it. @param {number} launches */
export function spaceOf(launches) {
  const each = (/** @type {(at: number) => Event[]} */ make) =>
    Array.from({ length: launches }, (_, at) => make(at)).flat();
  const hlo = (/** @type {number} */ at) => ({
    hlo_op: `fusion.${at % 50}`,
    hlo_module: 'jit_step',
    kernel_details: 'regs:32 grid:8,1,1 block:128,1,1',
  });
  return Buffer.concat([
    planeOf('/host:CPU', {
      python: each((at) => [
        ['$train.py:7 step', 100 * at + 1, 90],
        ['cuLaunchKernel', 100 * at + 10, 20, { correlation_id: at + 1 }],
      ]),
    }),
    planeOf('/device:GPU:0', {
      'Stream #7(Compute)': each((at) => [
        [`gemm_${at % 50}`, 100 * at + 40, 50, { correlation_id: at + 1, ...hlo(at) }],
      ]),
    }),
  ]);
}

/** @type {import('../formats.mjs').Writers} */
export const WRITERS = {
  XPlane: (folder, events) => writeFileSync(join(folder, 'host.xplane.pb'), spaceOf(Math.ceil(events / 3))),
};
