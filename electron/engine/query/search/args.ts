// A search tries each arg as the line "key: value". The lines that a set shares are tried once for the set.
import type { SearchQuery } from '../../../protocol/analysis.ts';
import type { SliceId } from '../../../protocol/units.ts';
import { type ArgSet, ID_SLOTS } from '../../import/arg-set.ts';
import { itemAt, NONE } from '../../model/columns.ts';
import { RowList } from '../../model/row-list.ts';
import type { Source } from '../../model/source.ts';
import { ArgSetId } from '../../model/tables.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { gatherArgs } from '../gather-args.ts';
import type { Job } from '../job.ts';
import { argSetOf, hasOneSet, visitArgs } from '../slice-args.ts';
import { type Matcher, tidyText } from './matcher.ts';

const SLICES_AT_A_TIME = 16_384;
const SETS_AT_A_TIME = 256;

interface ArgsSearch {
  job: Job;
  query: SearchQuery;
  matcher: Matcher;
  onMatch(slice: SliceId): void;
  onProgress(fraction?: number): void;
}

/** Whether a set matches, or else the ids of it that may. */
type Verdict = true | ArgSet['entries'];

// biome-ignore lint/suspicious/noControlCharactersInRegex: a query cannot hold these, so they count as spaces.
const CONTROLS = /[\0-\t\v-\x1f]/g;

const linesOf = (args: Iterable<[string, string]>) =>
  Array.from(args, ([key, value]) => (key ? `${key}: ${value}` : ''))
    .join('\n')
    .replace(CONTROLS, ' ');

/** Only a recording grows, so only there can slices be left out. */
export async function searchArgs(loaded: LoadedTrace, search: ArgsSearch, firstSlice: SliceId): Promise<void> {
  const { trace } = loaded;
  await gatherArgs(search.job, loaded, search.onProgress);
  const shareBefore = (slice: SliceId) => (slice - firstSlice) / (trace.slices.length - firstSlice || 1);
  for (const source of trace.sources) {
    const rows = trace.rowsOf(source, 'slices');
    search.onProgress(shareBefore(Math.max(firstSlice, rows.from)));
    const verdicts = await judgeSets(source, search);
    for (let from = Math.max(firstSlice, rows.from); from < rows.to; from += SLICES_AT_A_TIME) {
      search.onProgress(shareBefore(from));
      await searchSlices(loaded, search, verdicts, from, Math.min(rows.to, from + SLICES_AT_A_TIME));
    }
  }
}

/** By a set's id. */
async function judgeSets(source: Source, { job, query, matcher }: ArgsSearch): Promise<Verdict[]> {
  const verdicts: Verdict[] = Array.from({ length: ArgSetId.First }, () => []);
  const end = ArgSetId.First + source.argSets.all.length;
  while (verdicts.length < end) {
    const first = verdicts.length;
    const sets = Array.from({ length: Math.min(SETS_AT_A_TIME, end - first) }, (_, at) => argSetOf(source, first + at));
    for (const { entries } of sets)
      verdicts.push(entries.filter(({ key, slot }) => slot !== NONE && mayMatchId(query, key)));
    for (const at of await matcher(sets.map(({ shared }) => linesOf(shared)))) verdicts[first + at] = true;
    await job.takeTurns();
  }
  return verdicts;
}

/** Whether the line of a key and some digits can match. */
function mayMatchId({ text, isRegex }: SearchQuery, key: string): boolean {
  const [start, wanted] = [tidyText(`${key}:`).toLowerCase(), tidyText(text).toLowerCase()];
  return isRegex || start.includes(wanted.replace(/\d+$/, ''));
}

async function searchSlices(loaded: LoadedTrace, search: ArgsSearch, verdicts: Verdict[], from: SliceId, to: SliceId) {
  const { trace } = loaded;
  const { job, matcher, onMatch } = search;
  const idColumns = ID_SLOTS.map((name) => trace.slices[name]);
  const [inSource, tried] = [new RowList(), new RowList()];
  const texts: string[] = [];
  for (let slice = from; slice < to; slice++) {
    const verdict = hasOneSet(trace, slice) ? verdicts[trace.slices.argSet.get(slice)] : undefined;
    if (!verdict) inSource.push(slice);
    else if (verdict === true) onMatch(slice);
    else {
      for (const { key, slot } of verdict) {
        texts.push(`${key}: ${itemAt(idColumns, slot).get(slice)}`);
        tried.push(slice);
      }
    }
  }
  await visitArgs(job, loaded, inSource.view(), (args, at) => {
    texts.push(linesOf(args));
    tried.push(inSource.at(at));
  });
  for (const at of await matcher(texts)) onMatch(tried.at(at));
  await job.takeTurns();
}
