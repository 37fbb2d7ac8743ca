import { NotATrace } from '../../model/trace-error.ts';
import type { Format } from '../format.ts';
import { GECKO_ADVICE } from './gecko-advice.ts';

/** The Firefox Profiler's processed format, which samply writes too. */
export const firefox: Format = {
  name: 'Firefox Profiler JSON',
  recognises({ head }) {
    const text = new TextDecoder().decode(head);
    if (/^\s*\{\s*"label"\s*:\s*"[^"]*",\s*"duration"\s*:[^,]+,\s*"markers"\s*:/.test(text))
      throw new NotATrace(`it is a recording of Firefox's DevTools, which holds a raw Gecko profile; ${GECKO_ADVICE}`);
    if (!/^\s*\{\s*"(meta|libs)"\s*:/.test(text) || text.includes('"traceEvents"')) return false;
    return /"stackwalk"|"breakpadId"|"preprocessedProfileVersion"|"markerSchema"|"subcategories"/.test(text);
  },
  reopen: async () => {},
  async *read(input, builder) {
    yield* (await import('./read-profile.ts')).readProfile(input, builder);
  },
};
