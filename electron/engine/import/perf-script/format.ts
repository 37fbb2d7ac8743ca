import type { Format } from '../format.ts';
import { RECORD_LINE, SAMPLE_LINE, UNTIMED_LINE } from './sample-line.ts';

/** The text that "perf script" prints. Its header can fill the head. */
export const perfScript: Format = {
  name: 'perf script',
  recognises({ head }) {
    const lines = new TextDecoder().decode(head).split(/\r?\n/);
    const [first = '', second = ''] = lines.filter(Boolean);
    if (/^# =+$/.test(first)) return /^# captured on/.test(second);
    return (
      SAMPLE_LINE.test(first) ||
      RECORD_LINE.test(first) ||
      (UNTIMED_LINE.test(first) && /^\s*[\da-f]{3,} /.test(second))
    );
  },
  reopen: async () => {},
  async *read(input, builder) {
    yield* (await import('./read-script.ts')).readScript(input, builder);
  },
};
