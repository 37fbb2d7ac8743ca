// A row for each op call, each rank's part of a collective, and each allocation.

import type { SliceId } from '../../protocol/units.ts';
import { workIn } from '../analysis/devices/device-work.ts';
import { poolsOf } from '../analysis/memory/ledger.ts';
import { bandwidthsOf, transfersOf } from '../analysis/ranks/bandwidth.ts';
import { rankWaits } from '../analysis/ranks/rank-waits.ts';
import type { CapturedLaunch } from '../analysis/work/captured-graphs.ts';
import { backwardLabels, factsOfCalls, outermostFinder } from '../analysis/work/context.ts';
import { findCalls, hostCallsIn } from '../analysis/work/op-calls.ts';
import { replaysOf } from '../analysis/work/replays.ts';
import type { CallFacts } from '../dialects/work/models.ts';
import { itemAt, NONE } from '../model/columns.ts';
import { SliceBits } from '../model/slice-bits.ts';
import { wholeOf } from '../query/outline.ts';
import { isInView } from '../query/time-view.ts';
import { textTable } from './stored-table.ts';

const whole = (figure?: number) =>
  Number.isSafeInteger(Math.round(figure ?? Number.NaN)) ? BigInt(Math.round(figure ?? 0)) : null;

/** A call in a graph has no slice of its own, and gets that of its longest kernel. */
const opCalls = textTable(
  'slice_id int, name text, kind text, is_backward boolean, shape text, type text, flops double, bytes bigint, device_ns bigint, is_in_graph boolean, track_id int',
  async ({ job, loaded, trace, view }, add) => {
    const selection = view ?? wholeOf(trace);
    const backwardOf = outermostFinder(trace, backwardLabels(trace));
    const addCall = (
      slice: SliceId,
      { name, shape, model, work }: CallFacts,
      type: string,
      ns: number,
      captured?: CapturedLaunch,
    ) => {
      const isBackward = Boolean(model?.isBackward) || (captured?.isBackward ?? backwardOf(slice) !== NONE);
      const figures = [work?.flops ?? null, whole(work?.bytes), whole(ns)];
      add([
        slice,
        name,
        model?.kind ?? null,
        isBackward,
        shape || null,
        type || null,
        ...figures,
        Boolean(captured),
        trace.slices.track.get(slice),
      ]);
    };
    const [replays, hasWork] = [await replaysOf(loaded), new SliceBits()];
    for (const work of await workIn(job, trace, selection)) {
      const calls = await findCalls(job, loaded, work, replays);
      await job.forEach(calls.slices.view(), (slice, call) => {
        const own = slice === NONE ? calls.longest.at(call) : slice;
        addCall(
          own,
          itemAt(calls.facts, call),
          calls.typeOf(call),
          itemAt(calls.deviceNs, call),
          calls.captured.get(call),
        );
        hasWork.add(own);
      });
    }
    const rest = (await hostCallsIn(job, trace, selection)).filter((slice) => !hasWork.has(slice));
    const facts = await factsOfCalls(job, loaded, rest);
    await job.forEach(rest, (slice, at) => addCall(slice, itemAt(facts, at), facts[at]?.work?.type ?? '', 0));
  },
);

const collectives = textTable(
  'slice_id int, kind text, bytes bigint, type text, process_group text, ranks int, transfer_ns bigint, algorithm_gb_per_s double, bus_gb_per_s double, track_id int',
  async ({ job, loaded, trace, view }, add) => {
    for (const transfer of transfersOf(await rankWaits(job, loaded, view ?? wholeOf(trace)))) {
      const { kind, ranks = null, transferNs } = transfer;
      const { algorithmGbPerS = null, busGbPerS = null } = bandwidthsOf(transfer, transferNs);
      for (const { slice, group = null, message = transfer.message } of transfer.parts)
        add([
          slice,
          kind,
          whole(message?.bytes),
          message?.type ?? null,
          group,
          ranks,
          whole(transferNs),
          algorithmGbPerS,
          busGbPerS,
          trace.slices.track.get(slice),
        ]);
      await job.takeTurns();
    }
  },
);

/** With a time range, those that are made in the range. */
const allocations = textTable(
  'slice_id int, memory text, bytes bigint, allocated_ns bigint, freed_ns bigint, total_bytes bigint, track_id int',
  async ({ job, loaded, trace, view, offsetNs = 0n }, add) => {
    for (const source of trace.sourcesInOrder) {
      for (const { ledger, entries, name } of await poolsOf(job, loaded, source)) {
        const timeOf = (entry: number) =>
          entry === NONE ? null : BigInt.asIntN(64, trace.absoluteNs(itemAt(ledger.timesNs, entry)) + offsetNs);
        await job.forEach(entries.view(), (entry) => {
          const [slice, bytes] = [itemAt(ledger.slices, entry), itemAt(ledger.bytes, entry)];
          if (bytes > 0 && isInView(trace, view, slice))
            add([
              slice,
              name,
              whole(bytes),
              timeOf(entry),
              timeOf(itemAt(ledger.partners, entry)),
              whole(ledger.allocated[entry]),
              trace.slices.track.get(slice),
            ]);
        });
      }
    }
  },
);

export const WORK_TABLES = { op_calls: opCalls, collectives, allocations };
