// An analysis is declared once. `report`, the window's table with its CSV, and the SQL table follow from the declaration.

import type { AnalysisInfo, Selection } from '../../protocol/analysis.ts';
import { derived } from '../model/derived.ts';
import type { Trace } from '../model/trace.ts';
import type { Job } from '../query/job.ts';
import type { LoadedTrace } from '../store/loaded-trace.ts';
import type { Columns, Row } from './groups.ts';

/** Work whose result several analyses, or an analysis and a view, have in common. */
export type SharedWork<Value> = (job: Job, loaded: LoadedTrace, selection: Selection) => Promise<Value>;

/** Keeps the last result for a trace, where other shared work builds on it. */
export function keepingLast<Value>(work: SharedWork<Value>): SharedWork<Value> {
  const last = derived((): { question?: string; value?: Value } => ({}));
  return async (job, loaded, selection) => {
    const [kept, question] = [last(loaded.trace), JSON.stringify([selection, loaded.hints.stepBy])];
    if (kept.question !== question) Object.assign(kept, { value: await work(job, loaded, selection), question });
    return kept.value as Value;
  };
}

/** What an analysis is asked about. */
export interface Question {
  job: Job;
  loaded: LoadedTrace;
  trace: Trace;
  selection: Selection;
  /** Whether stacks keep the frames that only pass a call on. */
  showsBoilerplate?: boolean;
  /** Runs the work for this selection, unless its result is at hand. */
  shared<Value>(work: SharedWork<Value>): Promise<Value>;
}

/** What an analysis says besides its rows. */
export interface Preface {
  /** Takes the place of the declared title in a report. */
  title?: string;
  /** They stand above the rows, in the window too. */
  sentences?: string[];
  /** In a report, it stands below rows that are sentences. */
  footnote?: string;
  /** For `json`. */
  figures?: object;
  /** Whether a report that people read leaves the analysis out. */
  isLeftOut?: boolean;
}

export interface Analysis<Fields = object> extends Omit<AnalysisInfo, 'applies' | 'sort' | 'sqlTable' | 'sqlColumns'> {
  columns: Columns<Fields>;
  /** The column that `rows` is sorted by: a time from the earliest, and anything else from the largest. */
  sortedBy: keyof Fields & string;
  /** Stands in for the whole trace where the user has chosen no window. */
  defaultWindow?(trace: Trace): Selection | undefined;
  rows(question: Question): Promise<Row<Fields>[]>;
  preface?(question: Question, rows: Row<Fields>[]): Promise<Preface> | Preface;
  /** A report has the first rows, unless this says otherwise. */
  rowsInReport?: 'all' | 'all in JSON' | 'none';
  /**
   * How a report prints the rows, if not as a table. Sentences are the first column that is shown. The rows of a tree
   * come depth first, and have the fields `depth` and `percent`.
   */
  layout?: 'sentences' | 'numbered sentences' | 'tree';
  /** Whether a trace can have rows. The window greys out the view of an analysis that cannot, or leaves it out. */
  appliesTo?(trace: Trace): boolean;
  /** The figures that `diff` sets side by side, for the rows that have a name. None may depend on the length of a trace. */
  compared?: { figure: keyof Fields & string; nameOf(row: Fields): string | undefined }[];
  /** Its keys in the report's JSON, in place of the rows under its name. Objects with the same key are merged. */
  json?(rows: Fields[], figures?: object): Record<string, unknown>;
}

/** Checks the columns against the rows' fields, and gives a type that one list can hold. */
export const declareAnalysis = <Fields extends object>(
  analysis: Omit<Analysis<NoInfer<Fields>>, 'rows'> & Pick<Analysis<Fields>, 'rows'>,
) => analysis as unknown as Analysis<Record<string, unknown>>;
