import { join } from 'node:path';
import { TraceBuilder } from '../builder.ts';
import type { Format } from '../format.ts';
import { DEVICE_FOLDER, filesIn } from './listing.ts';

const DATA_FILE = /^((un)?aging\.(api_event|compact|additional)|stars_soc\.data)\..*slice_\d+(\.gz)*$/;

/** What msprof collects in a PROF folder, before its own analysis. */
export const ascendFolder: Format = {
  name: 'Ascend msprof',
  recognisesFolder: (path, names) =>
    names.some(
      (name) =>
        (name === 'host' || DEVICE_FOLDER.test(name)) &&
        filesIn(join(path, name, 'data')).some((file) => DATA_FILE.test(file)),
    ),
  // A task's args come from several records, which only joining them again can find.
  async reopen(input) {
    const builder = new TraceBuilder('', ascendFolder.name);
    for await (const _ of ascendFolder.read(input, builder, {}));
    builder.trace.dropPages();
  },
  async *read(input, builder) {
    yield* (await import('./import-capture.ts')).importCapture(input, builder);
  },
};
