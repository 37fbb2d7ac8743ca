// What a report says and in which order, for the terminal and for the HTML page.
import type { Column } from '../../../protocol/analysis.ts';
import type { Cell } from '../../../protocol/csv.ts';
import { formatDuration } from '../../../protocol/units.ts';
import type { Listing, Row } from '../../analysis/groups.ts';
import { analysisNamed } from '../../analysis/registry.ts';
import { itemAt } from '../../model/columns.ts';
import type { Report } from './report.ts';

export interface ReportTable {
  columns: Column[];
  rows: Cell[][];
  /** How many rows are left out. */
  more?: number;
}

export interface Section {
  /** For an analysis, its name. */
  key: string;
  title: string;
  sentences?: string[];
  table?: ReportTable;
  /** For a tree, the depth of each row of the table. */
  depths?: number[];
}

/** A tree gets this many lines for each row that a table gets. */
const TREE_LINES_A_ROW = 3;

/** Sections with nothing to say are left out. */
export function sectionsOf({ window, listings }: Report, top: number): Section[] {
  const range = `${window.name}, from ${formatDuration(window.startNs, 3)} to ${formatDuration(window.endNs, 3)}`;
  const sections = [...listings].flatMap(([name, listing]) =>
    listing.preface.isLeftOut ? [] : sectionOf(name, listing, top),
  );
  return [
    { key: 'window', title: 'Window', sentences: [range] },
    ...sections.filter(({ sentences, table }) => sentences?.length || table?.rows.length),
  ];
}

function sectionOf(key: string, listing: Listing, top: number): Section {
  const { layout, rowsInReport, ...declared } = analysisNamed(key);
  const { title = declared.title, sentences = [], footnote } = listing.preface;
  if (layout?.endsWith('sentences')) {
    const number = (at: number) => (layout === 'sentences' ? '' : `${at + 1}. `);
    const own = listing.rows.map((row, at) => number(at) + listing.cell(row, 0, 'short'));
    return { key, title, sentences: [...sentences, ...own, ...(footnote ? [footnote] : [])] };
  }
  if (layout === 'tree') {
    const lines = largestOf(listing.rows as Row<TreeFields>[], TREE_LINES_A_ROW * top);
    return { key, title, sentences, table: tableOf(listing, [...lines.keys()]), depths: [...lines.values()] };
  }
  const rows = listing.rows.slice(0, rowsInReport === 'all' ? undefined : top);
  return { key, title, sentences, table: { ...tableOf(listing, rows), more: listing.rowCount - rows.length } };
}

function tableOf(listing: Listing, rows: Listing['rows']): ReportTable {
  const isEmpty = listing.columns.map((_, at) => listing.isEmpty(at));
  return {
    columns: listing.columns.map(([, title, type]) => ({ title, type })),
    rows: rows.map((row) => listing.columns.map((_, at) => (isEmpty[at] ? '' : listing.cell(row, at, 'short')))),
  };
}

type TreeFields = Record<'depth' | 'percent', number>;

/** The largest nodes, with their depths. A node that passes nearly all its time on to a single child has no line. */
function largestOf(rows: Row<TreeFields>[], count: number): Map<Row<TreeFields>, number> {
  const lines = new Map<Row<TreeFields>, number>();
  const shownDepths = [0];
  for (const [at, row] of rows.entries()) {
    const [{ depth, percent }, next] = [row.fields, rows[at + 1]?.fields];
    const isPassage = depth > 0 && next && next.depth > depth && next.percent > 0.99 * percent;
    if (!isPassage) lines.set(row, itemAt(shownDepths, depth));
    shownDepths[depth + 1] = itemAt(shownDepths, depth) + Number(!isPassage);
  }
  for (const row of [...lines.keys()].sort((a, b) => b.fields.percent - a.fields.percent).slice(count))
    lines.delete(row);
  return lines;
}
