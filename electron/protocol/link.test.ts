import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Link } from './link.ts';
import { fromWire, toWire } from './wire.ts';

test('every message arrives once and in order, wherever sockets drop', () => {
  const steps = fc.array(
    fc.tuple(fc.constantFrom('send', 'send', 'carry', 'carry', 'beat', 'drop'), fc.nat(1), fc.string()),
    { size: 'medium' },
  );
  fc.assert(
    fc.property(steps, (script) => {
      const ends = [0, 1].map(() => ({ sent: [], got: [], wire: [] }));
      const links = ends.map(({ got }) => new Link((_, text) => got.push(text)));
      const reconnect = () => {
        for (const [side, end] of ends.entries()) {
          end.wire = [];
          links[side].attach((frame) => end.wire.push(frame));
        }
      };
      const carry = (side) => ends[side].wire.length && links[1 - side].receive(ends[side].wire.shift());
      reconnect();
      for (const [step, side, text] of script) {
        if (step === 'send') links[side].send('shell', ends[side].sent[ends[side].sent.push(text) - 1]);
        if (step === 'carry') carry(side);
        if (step === 'beat') links[side].beat();
        if (step === 'drop') reconnect();
      }
      for (const side of [0, 1]) while (ends[side].wire.length) carry(side);
      expect([ends[1].got, ends[0].got]).toEqual([ends[0].sent, ends[1].sent]);
    }),
    { seed: 20261226 },
  );
});

test('the wire keeps what a port keeps', () => {
  const message = {
    numbers: [Number.NaN, Number.NEGATIVE_INFINITY, 2n ** 70n, undefined],
    dirty: new Map([[1, { left: Float32Array.of(1, 2.5, 3).subarray(1) }]]),
    name: '</script> \ud800 步',
    error: new Error('cause'),
  };
  expect(fromWire(toWire(message))).toEqual(message);
});
