// What is copied into DuckDB. Texts are stored once, and the views that users see join them to the rows.
// The views also turn NONE into NULL.
import { isSampled, Role, SQL_ROLES } from '../../protocol/roles.ts';
import type { SliceId } from '../../protocol/units.ts';
import { Int32Column, itemAt, NONE } from '../model/columns.ts';
import { RowList } from '../model/row-list.ts';
import { FlowFlag } from '../model/tables.ts';
import { flowInto } from '../query/flows.ts';
import { kernelCategoryOf } from '../query/kernel-categories.ts';
import { groupNameOf, trackName } from '../query/layout.ts';
import { isDeviceWork, launchOf, opOf } from '../query/links.ts';
import { displayName } from '../query/names.ts';
import { originOf } from '../query/ranks.ts';
import { selfTimes } from '../query/slice-self-time.ts';
import { summarize } from '../query/summary.ts';
import { isInView, rowsInView } from '../query/time-view.ts';
import { ARG_TABLES } from './arg-tables.ts';
import { SAMPLE_TABLES } from './sample-tables.ts';
import { declaredTable, type Filling, numberTable, textTable } from './stored-table.ts';
import { WORK_TABLES } from './work-tables.ts';

const ROWS_A_LOOK = 256;

export enum LinkKind {
  Launch = 0,
  Op = 1,
  Flow = 2,
}

async function forRows({ job, onProgress }: Filling, count: number, work: (row: number) => void): Promise<void> {
  for (let from = 0; from < count; from += ROWS_A_LOOK) {
    for (let row = from; row < Math.min(count, from + ROWS_A_LOOK); row++) work(row);
    onProgress(from / count);
    await job.takeTurns();
  }
}

const labels = textTable(
  'label_id int, name text, category text, short_name text, role text, kernel_category text',
  (filling, add) =>
    forRows(filling, filling.trace.labels.length, (id) => {
      const label = itemAt(filling.trace.labels, id);
      add([
        id,
        label.name,
        label.category,
        displayName(filling.trace, label),
        SQL_ROLES[label.role],
        kernelCategoryOf(label) || null,
      ]);
    }),
);

const tracks = textTable(
  'track_id int, name text, kind text, process text, pid text, tid text, source text, rank int',
  (filling, add) => {
    const { trace, source, view } = filling;
    return forRows(filling, trace.tracks.length, (id) => {
      const track = trace.track(id);
      const { kind, process, owner } = track;
      if (view && !rowsInView(trace, view, track).length) return;
      add([
        id,
        trackName(trace, track),
        kind,
        groupNameOf(trace, track),
        process.ownPid || null,
        typeof owner === 'string' ? null : owner.tid,
        source ?? process.source.name,
        originOf(process).rank ?? null,
      ]);
    });
  },
);

const isInstant = ({ trace }: Filling, slice: SliceId) => trace.labelOf(slice).role === Role.Instant;

async function depthsOf({ job, trace: { slices, tracks: all } }: Filling): Promise<Int32Column> {
  const depths = new Int32Column();
  for (const { kind, order } of all) {
    await job.forEach(kind === 'counter' ? new Int32Array() : order.sorted.view(), (slice) => {
      const parent = slices.parent.get(slice);
      if (parent !== NONE) depths.set(slice, depths.get(parent) + 1);
    });
  }
  return depths;
}

const slices = declaredTable(
  'slices',
  {
    only: ['timeNs', 'durNs', 'label', 'track', 'parent'],
    more: { self_ns: 'duration', is_untimed: 'int', depth: 'int', launch_id: 'int' },
  },
  async (filling) => {
    const { job, trace, view } = filling;
    const [selfNs, depths] = [await selfTimes(job, trace), await depthsOf(filling)];
    return {
      has: (slice) =>
        !isInstant(filling, slice) && !isSampled(trace.labelOf(slice).role) && isInView(trace, view, slice),
      values: {
        self_ns: (slice) => (Number.isFinite(trace.slices.endNs(slice)) ? (selfNs[slice] ?? 0) : Number.NaN),
        is_untimed: (slice) => Number(Number.isNaN(trace.slices.timeNs.get(slice))),
        depth: (slice) => depths.get(slice),
        launch_id(slice) {
          const launch = isDeviceWork(trace.labelOf(slice).role) ? launchOf(trace, slice) : NONE;
          return launch !== NONE && isInView(trace, view, launch) ? launch : NONE;
        },
      },
    };
  },
);

const instants = declaredTable('slices', { only: ['timeNs', 'label', 'track', 'parent'] }, (filling) => ({
  count: summarize(filling.trace).totals.instants && filling.trace.slices.length,
  has: (slice) => isInstant(filling, slice) && isInView(filling.trace, filling.view, slice),
}));

const samples = declaredTable('samples', { more: { track_id: 'int' } }, async ({ job, trace, view }) => {
  const oneMoreTrack = new Int32Column();
  for (const track of trace.tracks) {
    for (const rows of track.kind === 'counter'
      ? [rowsInView(trace, view, track), ...(view ? [] : [track.order.untimed.view()])]
      : [])
      await job.forEach(rows, (sample) => oneMoreTrack.set(sample, track.id + 1));
  }
  return {
    has: (sample) => oneMoreTrack.get(sample) > 0,
    values: { track_id: (sample) => oneMoreTrack.get(sample) - 1 },
  };
});

const links = numberTable({ kind: 'int', from_id: 'int', to_id: 'int', track_id: 'int' }, async (filling) => {
  const { trace, view } = filling;
  const { flows, slices: all } = trace;
  const [kinds, froms, tos] = [new RowList(), new RowList(), new RowList()];
  const link = (kind: LinkKind, from: SliceId, to: SliceId) => {
    if (from === NONE || to === NONE || from === to || !isInView(trace, view, from) || !isInView(trace, view, to))
      return;
    kinds.push(kind);
    froms.push(from);
    tos.push(to);
  };
  await forRows(filling, all.length + flows.length, (row) => {
    if (row >= all.length) {
      if (flows.has(row - all.length, FlowFlag.Arrives)) link(LinkKind.Flow, ...flowInto(trace, row - all.length));
    } else if (isDeviceWork(trace.labelOf(row).role) && trace.trackOf(row).kind !== 'duplicates') {
      link(LinkKind.Launch, launchOf(trace, row), row);
      link(LinkKind.Op, opOf(trace, row), row);
    }
  });
  return {
    count: kinds.length,
    values: {
      kind: (at) => kinds.at(at),
      from_id: (at) => froms.at(at),
      to_id: (at) => tos.at(at),
      track_id: (at) => all.track.get(tos.at(at)),
    },
  };
});

export const STORED_TABLES = {
  labels,
  tracks,
  slices,
  instants,
  links,
  samples,
  ...ARG_TABLES,
  ...WORK_TABLES,
  ...SAMPLE_TABLES,
};

export type StoredName = keyof typeof STORED_TABLES;
