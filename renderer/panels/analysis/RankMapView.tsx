import './RankMapView.css';
import { useCallback, useState } from 'react';
import {
  CAUSES,
  describeOutlier,
  MAP_FIGURES,
  type MapFigure,
  NO_MAP,
  type RankMap,
} from '../../../electron/protocol/rank-map.ts';
import { formatCount, formatDuration } from '../../../electron/protocol/units.ts';
import { useAnswer } from '../../components/use-answer.ts';
import { jump } from '../../state/history.ts';
import type { TraceSession } from '../../state/trace.ts';
import { useTracks } from '../../state/tracks.ts';
import { fitRange } from '../../state/view.ts';
import { useRange } from '../range.tsx';
import { type HeatCell, RankHeat } from './RankHeat.tsx';
import { Answered, WindowBar } from './WindowBar.tsx';

const MAX_LISTED = 50;

/** Leaves one rank and a typical rank on the timeline, in one step. */
function showBesideTypical({ ranks, steps }: RankMap, { place, step }: HeatCell): void {
  const titles = [ranks[place], ranks[ranks[place]?.typical ?? place]].flatMap((rank) => rank?.title || []);
  useTracks.setState({ filter: [...new Set(titles)].map((title) => `${title} ·`).join(', '), unhidden: [] });
  const range = steps[step];
  if (range) jump(() => fitRange(range));
}

export function RankMapView({ session }: { session: TraceSession }) {
  const selection = useRange(session);
  const asked = useAnswer(useCallback(() => session.engine.rankMap(selection), [session.engine, selection]));
  const [chosen, setChosen] = useState<MapFigure>('workNs');
  const map = asked.answer;
  const figures = Object.keys(map?.figures ?? {}) as MapFigure[];
  const figure = figures.includes(chosen) ? chosen : 'stepNs';
  const cells = map?.figures[figure];
  return (
    <div className="sheet">
      <header>
        <WindowBar session={session} />
        {cells && (
          <select aria-label="Figure" value={figure} onChange={({ target }) => setChosen(target.value as MapFigure)}>
            {figures.map((key) => (
              <option key={key} value={key}>
                {MAP_FIGURES[key]}
              </option>
            ))}
          </select>
        )}
      </header>
      <Answered asked={asked}>
        {(found) =>
          cells ? (
            <div className="rank-map">
              <RankHeat map={found} cells={cells} onChoose={(cell) => showBesideTypical(found, cell)} />
              <Verdicts map={found} />
            </div>
          ) : (
            <p className="placeholder">{NO_MAP}</p>
          )
        }
      </Answered>
    </div>
  );
}

function Verdicts({ map }: { map: RankMap }) {
  const hasStages = map.groups.some(({ stage }) => stage !== undefined);
  return (
    <section>
      <ul aria-label="Outliers">
        {map.outliers.slice(0, MAX_LISTED).map((outlier) => (
          <li key={outlier.text}>
            <button
              className="outlier"
              type="button"
              onClick={() => showBesideTypical(map, { place: outlier.places[0] ?? 0, step: outlier.worstStep })}
            >
              <strong className="worse">{CAUSES[outlier.cause]}</strong>
              <span>{describeOutlier(outlier)}</span>
            </button>
          </li>
        ))}
      </ul>
      {map.outliers.length > MAX_LISTED && (
        <p className="muted">and {formatCount(map.outliers.length - MAX_LISTED)} more</p>
      )}
      {map.sentences.map((text) => (
        <p key={text} className="muted">
          {text}
        </p>
      ))}
      <table className="figures" aria-label="Ranks that behave alike">
        <thead>
          <tr>
            <th>Ranks that behave alike</th>
            {hasStages && <th>Stage</th>}
            <th>Own work</th>
            <th>Waits</th>
            {hasStages && <th>Bubble</th>}
            <th>Transfers</th>
          </tr>
        </thead>
        <tbody>
          {map.groups.slice(0, MAX_LISTED).map(({ name, first, stage, workNs, waitNs, bubbleNs, transferNs }) => (
            <tr key={first}>
              <td>
                <button
                  type="button"
                  className="ellipsis"
                  title={name}
                  onClick={() => showBesideTypical(map, { place: first, step: 0 })}
                >
                  {name}
                </button>
              </td>
              {hasStages && <td>{stage}</td>}
              <td>{formatDuration(workNs, 1)}</td>
              <td>{formatDuration(waitNs, 1)}</td>
              {hasStages && <td>{formatDuration(bubbleNs, 1)}</td>}
              <td>{formatDuration(transferNs, 1)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
