import type { Format } from '../format.ts';

const VARINT = '([89a-f].){0,9}[0-7].';
const NAMES = ['/host:', '/device:', '/custom:', 'Task Environment', 'Host CPUs'].map((name) =>
  Buffer.from(name).toString('hex'),
);

/** An XSpace's first plane, with or without an id, and the start of its name. */
const START = new RegExp(`^0a${VARINT}(08${VARINT})?12${VARINT}(${NAMES.join('|')})`);

/** The .xplane.pb of JAX and TensorFlow. */
export const xplane: Format = {
  name: 'XPlane',
  recognises: ({ head }) => START.test(head.toString('hex', 0, 64)),
  async reopen(input) {
    await (await import('./read-args.ts')).giveArgs(input);
  },
  async *read(input, builder) {
    yield* (await import('./read-space.ts')).readSpace(input, builder);
  },
};
