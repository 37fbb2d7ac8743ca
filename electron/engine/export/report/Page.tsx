// React escapes every name, and the page's own policy forbids scripts and fetches besides.
import type { ReactNode } from 'react';
import { holdsText } from '../../../protocol/analysis.ts';
import colors from '../../../protocol/colors.css?raw';
import type { Overview, Problem } from '../../../protocol/engine.ts';
import { formatFigure } from '../../../protocol/figures.ts';
import type { Step } from '../../../protocol/insights.ts';
import { formatCount, formatDuration } from '../../../protocol/units.ts';
import { DeviceBars, StepChart } from './charts.tsx';
import styles from './page.css?raw';
import { fieldsOf, type Report } from './report.ts';
import type { ReportTable, Section } from './sections.ts';
import { TimelineFigure, type TimelineProps } from './TimelineFigure.tsx';

interface Props {
  title: string;
  report: Report;
  sections: Section[];
  timelines: TimelineProps[];
  problems: Problem[];
  sources: Overview['sources'];
}

/** These come before the pictures of the timeline. */
const FIRST = ['findings', 'warnings', 'devices', 'threads'];

export function Page({ title, report, sections, timelines, problems, sources }: Props) {
  const steps = fieldsOf<Step>(report, 'steps');
  const charts: Record<string, ReactNode> = {
    devices: <DeviceBars devices={fieldsOf(report, 'devices')} />,
    steps: steps.length > 1 && <StepChart steps={steps} />,
  };
  const [window, ...rest] = sections;
  const moved = sources.flatMap(({ name, alignment: { offsetNs } }) =>
    Number(offsetNs) ? `${name} by ${formatDuration(Number(offsetNs))}` : [],
  );
  const show = (isFirst: boolean) =>
    rest.map(
      (section) =>
        FIRST.includes(section.key) === isFirst && (
          <Part key={section.key} section={section} chart={charts[section.key]} />
        ),
    );
  return (
    <html lang="en">
      <head>
        <meta charSet="utf-8" />
        <meta httpEquiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'" />
        <meta name="viewport" content="width=device-width" />
        <title>{`${title} – Warpline report`}</title>
        <style>{colors + styles}</style>
      </head>
      <body>
        <h1>{title}</h1>
        <p className="muted">Report by Warpline: {window?.sentences}</p>
        {show(true)}
        {timelines.map((timeline) => (
          <TimelineFigure key={timeline.title} {...timeline} />
        ))}
        {show(false)}
        {moved.length > 0 && (
          <Part section={{ key: 'offsets', title: 'Offsets', sentences: [`Times were moved: ${moved.join(', ')}.`] }} />
        )}
        {problems.length > 0 && (
          <Part
            section={{
              key: 'problems',
              title: 'Problems in the trace',
              sentences: problems.map(
                ({ title: name, count, explanation }) => `${name} (${formatCount(count)}): ${explanation}`,
              ),
            }}
          />
        )}
      </body>
    </html>
  );
}

function Part({
  section: { key, title, sentences = [], table, depths },
  chart,
}: {
  section: Section;
  chart?: ReactNode;
}) {
  return (
    <section className={key}>
      <h2>{title}</h2>
      {sentences.map((text) => (
        <p key={text}>{text}</p>
      ))}
      {chart}
      {table && <Table {...table} depths={depths} />}
    </section>
  );
}

/** A column with nothing in it is left out. A share has a bar. */
function Table({ columns, rows, more, depths }: ReportTable & Pick<Section, 'depths'>) {
  const shown = [...columns.entries()].filter(([at]) =>
    rows.some((cells) => cells[at] !== '' && !Number.isNaN(cells[at])),
  );
  return (
    <div className="table">
      <table>
        <thead>
          <tr>
            {shown.map(([at, column]) => (
              <th key={at} className={holdsText(column) ? undefined : 'figure'}>
                {column.title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {[...rows.entries()].map(([row, cells]) => (
            <tr key={row}>
              {shown.map(([at, column]) => {
                const cell = cells[at] ?? '';
                return (
                  <td key={at} className={holdsText(column) ? column.type : 'figure'}>
                    {!at && '\u2003'.repeat(depths?.[row] ?? 0)}
                    {typeof cell === 'string' ? cell : formatFigure(column.type, cell)}
                    {column.type === 'percent' && Number.isFinite(cell) && <meter value={cell} max={100} />}
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
      {Boolean(more) && <p className="muted">and {formatCount(more ?? 0)} more</p>}
    </div>
  );
}
