// The view `args` joins each slice to the rows of its set. Args that are in no set have a row each.
import { snakeCase } from '../../protocol/sql.ts';
import { ID_SLOTS } from '../import/arg-set.ts';
import { remember } from '../import/remember.ts';
import { NONE, PAGE_ROWS } from '../model/columns.ts';
import { derived } from '../model/derived.ts';
import { RowList } from '../model/row-list.ts';
import type { Source } from '../model/source.ts';
import { ArgSetId } from '../model/tables.ts';
import { gatherArgs } from '../query/gather-args.ts';
import { argSetOf, hasOneSet, visitArgs } from '../query/slice-args.ts';
import { isInView } from '../query/time-view.ts';
import { declaredTable, textTable } from './stored-table.ts';

/** For each source, the trace's number of each of its sets. Equal sets of several ranks have one number. */
const setNumbers = derived(() => new Map<Source, Int32Array>());

const argSets = textTable(
  'set_id int, key text, value text, slot int',
  async ({ job, loaded, trace, onProgress }, add) => {
    await gatherArgs(job, loaded, onProgress);
    const numbers = new Map<string, number>();
    for (const source of trace.sources) {
      const texts = source.argSets.all;
      const own = new Int32Array(texts.length);
      await job.forEach(own, (_, at) => {
        own[at] = remember(numbers, texts[at] ?? '', () => {
          for (const { key, value, slot } of argSetOf(source, ArgSetId.First + at).entries)
            add([numbers.size, key, value, slot]);
          return numbers.size;
        });
      });
      setNumbers(trace).set(source, own);
    }
  },
);

const sliceSets = declaredTable(
  'slices',
  { only: ['track', ...ID_SLOTS], more: { set_id: 'int' } },
  ({ trace, view }) => {
    const { argSet } = trace.slices;
    const numbers = setNumbers(trace);
    return {
      has: (slice) => argSet.get(slice) >= ArgSetId.First && hasOneSet(trace, slice) && isInView(trace, view, slice),
      values: { set_id: (slice) => numbers.get(trace.sourceOf(slice))?.[argSet.get(slice) - ArgSetId.First] ?? NONE },
    };
  },
);

const otherArgs = textTable('slice_id int, track_id int, key text, value text', async (filling, add) => {
  const { job, loaded, trace, view, onProgress } = filling;
  const { length, track } = trace.slices;
  const others = new RowList();
  await job.inSlabs(length, (from, to) => {
    for (let slice = from; slice < to; slice++)
      if (!hasOneSet(trace, slice) && isInView(trace, view, slice)) others.push(slice);
  });
  for (let from = 0; from < others.length; from += 8 * PAGE_ROWS) {
    onProgress(from / others.length);
    await visitArgs(job, loaded, others.view(from, from + 8 * PAGE_ROWS), (args, at) => {
      const slice = others.at(from + at);
      for (const [key, value] of args) add([slice, track.get(slice), key, value]);
    });
  }
});

export const ARG_TABLES = { arg_sets: argSets, slice_sets: sliceSets, other_args: otherArgs };

const ID = `case slot ${ID_SLOTS.map((name, slot) => `when ${slot} then ${snakeCase(name)}`).join(' ')} end`;

export const ARGS_SELECT = `select slice_id, key, value, number, source, rank
  from (
    select id as slice_id, track_id, key, case slot when ${NONE} then value else (${ID})::text end as value,
      case slot when ${NONE} then number else (${ID})::double end as number
    from stored.slice_sets join (select *, try_cast(value as double) as number from stored.arg_sets) using (set_id)
    union all
    select slice_id, track_id, key, value, try_cast(value as double) from stored.other_args)
  join stored.tracks using (track_id)`;
