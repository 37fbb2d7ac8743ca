import type { Format } from '../format.ts';
import { SAMPLE_LINE } from './sample-line.ts';

/** The text that "perf script" prints. Its header can fill the head. */
export const perfScript: Format = {
  name: 'perf script',
  recognises({ head }) {
    const lines = new TextDecoder().decode(head).split(/\r?\n/);
    return /^# =+$/.test(lines[0] ?? '')
      ? /^# captured on/.test(lines[1] ?? '')
      : SAMPLE_LINE.test(lines.find(Boolean) ?? '');
  },
  reopen: async () => {},
  async *read(input, builder) {
    yield* (await import('./read-script.ts')).readScript(input, builder);
  },
};
