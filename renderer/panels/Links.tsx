import { useCallback } from 'react';
import type { SliceDetails, SliceList, SliceRef } from '../../electron/protocol/engine.ts';
import { isApiCall, isDeviceOp, Role } from '../../electron/protocol/roles.ts';
import { formatCount } from '../../electron/protocol/units.ts';
import { describeDuration } from '../components/durations.ts';
import { Field } from '../components/Field.tsx';
import { SliceLink } from '../components/SliceLink.tsx';
import { useAnswer } from '../components/use-answer.ts';
import { showDialog } from '../state/panels.ts';
import type { TraceSession } from '../state/trace.ts';
import { WorkFacts } from './WorkFacts.tsx';

/** The details' column of what a slice leads to. */
export function Links({ details, session }: { details: SliceDetails; session: TraceSession }) {
  const { engine, overview, tracks } = session;
  const { slice, op, annotation, launch, parent, code = [] } = details;
  const hasMemory = overview.totals.memoryObjects > 0;
  const { answer, isStale } = useAnswer(
    useCallback(async () => (hasMemory ? engine.memoryLinks(slice.id) : undefined), [engine, slice.id, hasMemory]),
  );
  const memory = isStale ? undefined : answer;
  const one = (linked?: SliceRef): SliceList => ({ slices: linked ? [linked] : [], total: linked ? 1 : 0 });
  const lists: [string, SliceList | undefined][] = [
    [op?.role === Role.FrameworkOp ? 'Op' : 'Caller', one(op)],
    ['Host queue', details.handoffs],
    ['Launch', one(launch)],
    ['Annotation', one(annotation?.id === op?.id ? undefined : annotation)],
    ['Parent', one(parent?.id === op?.id ? undefined : parent)],
    ['Device work', details.deviceOps],
    [isApiCall(slice.role) ? 'Inner launches' : 'Launches', details.launches],
    ['Flows from', details.flowsIn],
    ['Flows to', details.flowsOut],
    [tracks.get(slice.track)?.track.holdsMemory ? 'Part of' : 'Memory', memory?.objects],
    ['Used by', memory?.users],
    ['History', memory?.history],
  ];
  const shown = lists.flatMap(([name, list]) => (list?.total ? { name, ...list } : []));
  return (
    <section aria-label="Links">
      <WorkFacts slice={slice.id} session={session} />
      <h3>Links</h3>
      <dl>
        {code.length > 0 && (
          <Field name="Code">
            <span className="code-parts">
              {code.map(({ part }) => (
                <button
                  key={part}
                  type="button"
                  className="link"
                  onClick={() => showDialog({ kind: 'code', kernel: details, part })}
                >
                  {part}
                </button>
              ))}
            </span>
          </Field>
        )}
        {shown.map(({ name, slices, total, isPartial }) => (
          <Field key={name} name={total > 1 ? `${name} (${formatCount(total)}${isPartial ? '+' : ''})` : name}>
            {slices.map((linked) => (
              <div className="linked" key={linked.id}>
                <SliceLink slice={linked} />
                {linked.role !== Role.Instant && <span className="muted number">{describeDuration(linked.durNs)}</span>}
              </div>
            ))}
            {total > slices.length && <span className="muted">and {formatCount(total - slices.length)} more</span>}
          </Field>
        ))}
      </dl>
      {details.launches.total > 1 && !details.isStep && (
        <p className="muted">Launches of other threads count only if it queued them.</p>
      )}
      {isDeviceOp(slice.role) && !launch ? (
        <p className="muted">The call that launched this is not in the trace.</p>
      ) : (
        !shown.length && <p className="muted">None</p>
      )}
    </section>
  );
}
