import './Details.css';
import { ChevronsLeft, ChevronsRight } from 'lucide-react';
import { Fragment, type ReactNode, useState } from 'react';
import type { SliceDetails, SliceList, SliceRef } from '../../electron/protocol/engine.ts';
import { isApiCall, isDeviceOp, ROLE_NAMES, Role } from '../../electron/protocol/roles.ts';
import { formatCount, formatDuration } from '../../electron/protocol/units.ts';
import { CommandButton } from '../components/CommandButton.tsx';
import { SmallCsvButtons } from '../components/CsvButtons.tsx';
import { describeDuration } from '../components/durations.ts';
import { SliceLink } from '../components/SliceLink.tsx';
import { useSelection } from '../state/selection.ts';
import type { TraceSession } from '../state/trace.ts';
import { Histogram } from './Histogram.tsx';

/** Laying out more text than this takes long enough to feel, so it waits for a click. */
const MAX_SHOWN_CHARACTERS = 4000;
const MAX_SHOWN_ARGS = 500;

export function Details({ session }: { session: TraceSession }) {
  const details = useSelection((state) => state.details);
  if (!details)
    return <p className="placeholder">Click a slice to see its details. Click a kernel to see which op launched it.</p>;
  const isShortened = details.slice.name !== details.fullName && !details.slice.name.endsWith('…');
  return (
    <div className="details">
      <header>
        <span className="role">{ROLE_NAMES[details.slice.role]}</span>
        <div className="title selectable" key={details.slice.id}>
          <h2>{isShortened ? details.slice.name : <LongText text={details.fullName || '(no name)'} />}</h2>
          {isShortened && (
            <p className="muted">
              <LongText text={details.fullName} />
            </p>
          )}
        </div>
        <CommandButton id="previous-namesake" icon={ChevronsLeft} />
        <CommandButton id="next-namesake" icon={ChevronsRight} />
      </header>
      <Facts details={details} session={session} />
      <Links details={details} />
      <Args key={details.slice.id} details={details} />
      <Histogram slice={details.slice} session={session} />
    </div>
  );
}

function Field({ name, children }: { name: string; children: ReactNode }) {
  return (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
  );
}

function Facts({ details, session }: { details: SliceDetails; session: TraceSession }) {
  const { slice, selfNs, category, launch } = details;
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
        {isTimed && <Field name="Timestamp">{`${BigInt(originNs) + BigInt(slice.startNs)} ns`}</Field>}
        {place && <Field name="Track">{`${place.group.name} › ${place.track.name}`}</Field>}
        {category && <Field name="Category">{category}</Field>}
      </dl>
    </section>
  );
}

function Links({ details }: { details: SliceDetails }) {
  const { slice, op, annotation, launch, parent } = details;
  const one = (linked?: SliceRef): SliceList => ({ slices: linked ? [linked] : [], total: linked ? 1 : 0 });
  const lists: [string, SliceList][] = [
    [op?.role === Role.FrameworkOp ? 'Op' : 'Caller', one(op)],
    ['Launch', one(launch)],
    ['Annotation', one(annotation?.id === op?.id ? undefined : annotation)],
    ['Parent', one(parent?.id === op?.id ? undefined : parent)],
    ['Device work', details.deviceOps],
    [isApiCall(slice.role) ? 'Inner launches' : 'Launches', details.launches],
    ['Flows from', details.flowsIn],
    ['Flows to', details.flowsOut],
  ];
  const shown = lists.filter(([, list]) => list.total > 0);
  return (
    <section aria-label="Links">
      <h3>Links</h3>
      <dl>
        {shown.map(([name, { slices, total, isPartial }]) => (
          <Field key={name} name={total > 1 ? `${name} (${formatCount(total)}${isPartial ? '+' : ''})` : name}>
            {slices.map((linked) => (
              <div className="linked" key={linked.id}>
                <SliceLink slice={linked} />
                <span className="muted number">{describeDuration(linked.durNs)}</span>
              </div>
            ))}
            {total > slices.length && <span className="muted">and {formatCount(total - slices.length)} more</span>}
          </Field>
        ))}
      </dl>
      {details.launches.total > 1 && slice.role !== Role.Step && (
        <p className="muted">These are the launches of this thread only.</p>
      )}
      {isDeviceOp(slice.role) && !launch ? (
        <p className="muted">The call that launched this is not in the trace.</p>
      ) : (
        !shown.length && <p className="muted">None</p>
      )}
    </section>
  );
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
