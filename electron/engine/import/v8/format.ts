import type { Format } from '../format.ts';
import { type Members, readDocument } from '../json/document.ts';
import { SampleCollector } from '../sample-collector.ts';
import { V8Profile } from './profile.ts';

/** A .cpuprofile of Node or DevTools. */
export const v8Profile: Format = {
  name: 'V8 CPU profile',
  recognises: ({ head }) => /^\s*\{[^[]*"nodes"\s*:\s*\[\s*\{[^{]*"callFrame"/.test(new TextDecoder().decode(head)),
  reopen: async () => {},
  async *read({ file }, builder) {
    const [document, profile, collector] = [{} as Members, new V8Profile(), new SampleCollector(builder)];
    yield* readDocument(file.bytes, '', document, builder.problems);
    profile.thread = builder.thread('0', '0');
    profile.thread.name = 'JavaScript';
    profile.startUs = Number(document.startTime) || 0;
    profile.add(document);
    profile.collect(builder, collector, 0);
    yield* collector.writeOrRefuse('the V8 profile');
  },
};
