import './Problems.css';
import { CircleAlert, Info, Wrench } from 'lucide-react';
import type { Problem } from '../../electron/protocol/engine.ts';
import { formatCount } from '../../electron/protocol/units.ts';
import { SmallCsvButtons } from '../components/CsvButtons.tsx';
import { selectSlice } from '../state/selection.ts';
import type { TraceSession } from '../state/trace.ts';

const SEVERITY_ICONS = {
  loss: <CircleAlert size={13} color="var(--loss)" aria-label="Something was left out" />,
  repair: <Wrench size={13} color="var(--repair)" aria-label="Repaired" />,
  doubt: <Info size={13} color="var(--muted)" aria-label="Note" />,
};

const OTHER_PHASE = 'Nothing is wrong with them, but Warpline does not draw this phase. They are kept for export.';

export function Problems({ session }: { session: TraceSession }) {
  const { problems, totals } = session.overview;
  const otherPhases = Object.entries(totals.otherPhases);
  if (!problems.length && !otherPhases.length)
    return <p className="placeholder">No problems. Every event was read as it was written.</p>;
  return (
    <div className="sheet">
      <header>
        <strong>What was skipped, repaired or is in doubt</strong>
        <SmallCsvButtons
          name="problems"
          columns={['Kind', 'Problem', 'Count', 'What it means', 'First byte', 'File']}
          cells={[
            ...problems.map(({ kind, title, count, explanation, first }) => [
              kind,
              title,
              count,
              explanation,
              first?.byte ?? '',
              first?.file ?? '',
            ]),
            ...otherPhases.map(([phase, count]) => ['', `Events of phase ${phase}`, count, OTHER_PHASE, '', '']),
          ]}
        />
      </header>
      <div>
        <table className="plain-table problems selectable">
          <thead>
            <tr>
              <th>Problem</th>
              <th className="number">Count</th>
              <th>What it means</th>
              <th>First</th>
            </tr>
          </thead>
          <tbody>
            {problems.map((problem) => (
              <ProblemRow key={problem.kind} problem={problem} />
            ))}
            {otherPhases.map(([phase, count]) => (
              <tr key={phase}>
                <th>
                  {SEVERITY_ICONS.doubt}Events of phase “{phase}”
                </th>
                <td className="number">{formatCount(count)}</td>
                <td colSpan={2}>{OTHER_PHASE}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}

function ProblemRow({ problem: { severity, title, count, explanation, first } }: { problem: Problem }) {
  const { file, byte, slice, excerpt } = first ?? {};
  return (
    <tr>
      <th>
        {SEVERITY_ICONS[severity]}
        {title}
      </th>
      <td className="number">{formatCount(count)}</td>
      <td>{explanation}</td>
      <td>
        {file && (
          <div className="ellipsis" title={file}>
            {file}
          </div>
        )}
        {byte !== undefined && `Byte ${formatCount(byte)} `}
        {slice !== undefined && (
          <button type="button" className="link" onClick={() => selectSlice(slice)}>
            Show slice
          </button>
        )}
        {excerpt && (
          <code className="ellipsis" title={excerpt}>
            {excerpt}
          </code>
        )}
      </td>
    </tr>
  );
}
