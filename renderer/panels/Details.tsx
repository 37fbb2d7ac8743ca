import './Details.css';
import { ChevronsLeft, ChevronsRight } from 'lucide-react';
import { Fragment, useEffect, useState } from 'react';
import type { Occupancy } from '../../electron/protocol/analysis.ts';
import type { SliceDetails } from '../../electron/protocol/engine.ts';
import { isDeviceOp, ROLE_NAMES, Role } from '../../electron/protocol/roles.ts';
import { formatCount, formatDuration, formatPercent } from '../../electron/protocol/units.ts';
import { CommandButton } from '../components/CommandButton.tsx';
import { SmallCsvButtons } from '../components/CsvButtons.tsx';
import { describeDuration } from '../components/durations.ts';
import { Field } from '../components/Field.tsx';
import { usePanels } from '../state/panels.ts';
import { useSelection } from '../state/selection.ts';
import type { TraceSession } from '../state/trace.ts';
import { WhatIfButton } from './analysis/WhatIfButton.tsx';
import { Histogram } from './Histogram.tsx';
import { Links } from './Links.tsx';
import { SampleDetails } from './SampleDetails.tsx';

/** Laying out more text than this takes long enough to feel, so it waits for a click. */
const MAX_SHOWN_CHARACTERS = 4000;
const MAX_SHOWN_ARGS = 500;

export function Details({ session }: { session: TraceSession }) {
  const details = useSelection((state) => state.details);
  const sample = useSelection((state) => state.sample);
  if (sample) return <SampleDetails sample={sample} session={session} />;
  if (!details)
    return <p className="placeholder">Click a slice to see its details. Click a kernel to see which op launched it.</p>;
  const isShortened = details.slice.name !== details.fullName && !details.slice.name.endsWith('…');
  const holdsMemory = session.tracks.get(details.slice.track)?.track.holdsMemory;
  return (
    <div className="details">
      <header>
        <span className="role">{holdsMemory ? 'Memory object' : ROLE_NAMES[details.slice.role]}</span>
        <div className="title selectable" key={details.slice.id}>
          <h2>{isShortened ? details.slice.name : <LongText text={details.fullName || '(no name)'} />}</h2>
          {isShortened && (
            <p className="muted">
              <LongText text={details.demangledName ?? details.fullName} />
            </p>
          )}
        </div>
        {details.slice.durNs > 0 && !holdsMemory && !session.overview.isLive && (
          <WhatIfButton title={details.slice.name} target={{ kind: 'named', what: details.fullName }} />
        )}
        <CommandButton id="previous-namesake" icon={ChevronsLeft} />
        <CommandButton id="next-namesake" icon={ChevronsRight} />
      </header>
      <Facts details={details} session={session} />
      <Links details={details} session={session} />
      <Args key={details.slice.id} details={details} />
      <Histogram slice={details.slice} session={session} />
    </div>
  );
}

function Facts({ details, session }: { details: SliceDetails; session: TraceSession }) {
  const { slice, selfNs, category, kernelCategory, launch, occupancy, gridBlocks } = details;
  const { bounds, originNs } = session.overview;
  const place = session.tracks.get(slice.track);
  const isTimed = !Number.isNaN(slice.startNs);
  const delayNs = launch && isDeviceOp(slice.role) ? slice.startNs - launch.startNs - launch.durNs : Number.NaN;
  // Recordings give these as timestamps.
  const stage = (arg: string, name: string) => {
    const stamp = details.args.find(({ key, value }) => key === arg && /^\d{19}$/.test(value))?.value;
    return (
      stamp && <Field name={name}>{formatDuration(Number(BigInt(stamp) - BigInt(originNs)) - bounds.startNs)}</Field>
    );
  };
  return (
    <section aria-label="Timing">
      <h3>Timing</h3>
      <dl className="selectable">
        {stage('queued', 'Queued')}
        {stage('submitted', 'Submitted')}
        <Field name="Start">{isTimed ? formatDuration(slice.startNs - bounds.startNs) : 'untimed'}</Field>
        {slice.role !== Role.Instant && <Field name="Duration">{describeDuration(slice.durNs)}</Field>}
        {selfNs !== slice.durNs && <Field name="Self time">{formatDuration(selfNs)}</Field>}
        {Number.isFinite(delayNs) && <Field name="Launch delay">{formatDuration(Math.max(0, delayNs))}</Field>}
        {gridBlocks && <Field name="Grid">{`${gridBlocks.join('x')} blocks. The args count work-items.`}</Field>}
        {occupancy && <Field name="Occupancy">{describeOccupancy(occupancy)}</Field>}
        {isTimed && <Field name="Timestamp">{`${BigInt(originNs) + BigInt(slice.startNs)} ns`}</Field>}
        {place && <Field name="Track">{`${place.group.name} › ${place.track.name}`}</Field>}
        {kernelCategory && <Field name="Category">{kernelCategory}</Field>}
        {category && <Field name="Event category">{category}</Field>}
        {details.demangledName && (
          <Field name="Symbol">
            <LongText text={details.fullName} />
          </Field>
        )}
      </dl>
    </section>
  );
}

function describeOccupancy({ percent, limits, isReported }: Occupancy): string {
  const cause = limits.length ? `, limited by ${limits.join(' and ')}` : '';
  return `${formatPercent(percent)}${isReported ? ', as reported' : cause}`;
}

function Args({ details: { args, argsError } }: { details: SliceDetails }) {
  const [limit, setLimit] = useState(MAX_SHOWN_ARGS);
  return (
    <section aria-label="Args">
      <h3>
        Args
        <SmallCsvButtons name="args" columns={['Key', 'Value']} cells={args.map(({ key, value }) => [key, value])} />
      </h3>
      <dl className="selectable">
        {args.slice(0, limit).map(({ key, value }) => (
          <Fragment key={key}>
            <dt>{key}</dt>
            <dd>
              <LongText text={value} />
            </dd>
          </Fragment>
        ))}
      </dl>
      {args.length > limit && (
        <button type="button" className="link" onClick={() => setLimit(args.length)}>
          Show all {formatCount(args.length)}
        </button>
      )}
      {!args.length && <p className="muted">{argsError ? `This cannot be read: ${argsError}.` : 'None'}</p>}
    </section>
  );
}

function LongText({ text }: { text: string }) {
  const [isWhole, setWhole] = useState(text.length <= MAX_SHOWN_CHARACTERS);
  if (isWhole) return text;
  return (
    <>
      {text.slice(0, MAX_SHOWN_CHARACTERS)}…{' '}
      <button type="button" className="link" onClick={() => setWhole(true)}>
        Show all {formatCount(text.length)} characters
      </button>
    </>
  );
}

/** The details beside another tab's content. While this is mounted, a click on the timeline leaves that tab open. */
export function AlsoDetails({ session }: { session: TraceSession }) {
  const hasAny = useSelection(({ details, sample }) => Boolean(details ?? sample));
  useEffect(() => {
    usePanels.setState({ hasRoomForDetails: true });
    return () => usePanels.setState({ hasRoomForDetails: false });
  }, []);
  return (
    hasAny && (
      <section className="also-details" aria-label="Details">
        <Details session={session} />
      </section>
    )
  );
}
