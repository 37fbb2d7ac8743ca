import type { Report } from '../engine/export/report/report.ts';
import type { ReportTable } from '../engine/export/report/sections.ts';
import { sectionsOf } from '../engine/export/report/sections.ts';
import { formatCount } from '../protocol/units.ts';
import { printable } from './terminal.ts';
import { printSections, sentences, textTable } from './text-table.ts';

export function printReport(report: Report, top: number): void {
  printSections(
    sectionsOf(report, top).map(({ title, sentences: texts = [], table, depths }) => [
      title,
      [
        ...sentences(texts),
        ...(table ? (depths ? treeLines(table, depths) : textTable(table.columns, table.rows)) : []),
        ...(table?.more ? [`  and ${formatCount(table.more)} more`] : []),
      ],
    ]),
  );
}

/** The names come last, so that they can be indented and have any length. */
function treeLines({ columns: [, ...columns], rows }: ReportTable, depths: number[]): string[] {
  const [heading = '', ...lines] = textTable(
    columns,
    rows.map(([, ...cells]) => cells),
  );
  const names = rows.map(([name], at) => `  ${' '.repeat(depths[at] ?? 0)}${printable(String(name))}`);
  return rows.length ? [heading, ...lines.map((line, at) => line.padEnd(heading.length) + names[at])] : [];
}
