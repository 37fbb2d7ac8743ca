import type { Problem, ProblemLocation } from '../../protocol/engine.ts';

type Description = Pick<Problem, 'severity' | 'title' | 'explanation'>;

/** Every kind of skip, repair and doubt. The keys are what `info --json` prints, so they never change. */
export const PROBLEMS = {
  'unreadable-file': {
    severity: 'loss',
    title: 'Unreadable file',
    explanation: 'One of several files could not be read, or not to its end. The others were.',
  },
  'damaged-record': {
    severity: 'loss',
    title: 'Damaged record',
    explanation: 'What is no whole record was skipped, and reading went on at the next one.',
  },
  'cut-off': {
    severity: 'loss',
    title: 'File is cut off',
    explanation: 'The file ends before the trace does. Every whole event before that point was read.',
  },
  'gzip-cut-off': {
    severity: 'loss',
    title: 'Gzip stream is cut off',
    explanation: 'The compressed data ends early. All of it that could be inflated was read.',
  },
  'gzip-damaged': {
    severity: 'loss',
    title: 'Gzip stream is damaged',
    explanation: 'The compressed data is corrupt or fails its checksum. Events before that point may be wrong.',
  },
  'zstd-damaged': {
    severity: 'loss',
    title: 'zstd stream is cut off or damaged',
    explanation: 'All of it that could be unpacked was read.',
  },
  'dropped-records': {
    severity: 'loss',
    title: 'Dropped records',
    explanation: 'The recording had no room for them. Raise its size limit, or record fewer kinds or a shorter time.',
  },
  'reported-loss': {
    severity: 'loss',
    title: 'The profiler lost events',
    explanation: 'The profiler says in the trace that it did not collect everything.',
  },
  'disk-full': {
    severity: 'loss',
    title: 'The recording could not grow',
    explanation:
      'The disk was full, the program was at a limit on file size or memory, or it lost both the file and Warpline. Later records were dropped.',
  },
  'untimed-commands': {
    severity: 'loss',
    title: 'Device work without times',
    explanation: 'It was enqueued, but failed, was not profiled, or had not finished when the recording ended.',
  },
  'missing-row': {
    severity: 'loss',
    title: 'Reference to a missing row',
    explanation: 'An event refers to a name or another row that its database does not hold. It is shown without that.',
  },
  'lone-event': {
    severity: 'loss',
    title: 'Event without its other half',
    explanation: 'The start or the end of an Ascend API or task is not in the capture, so it is not drawn.',
  },
  'unattached-record': {
    severity: 'loss',
    title: 'Record outside any span',
    explanation: 'No Model, Node or HCCL span of its thread was running at its time, so no slice has it as args.',
  },
  'ambiguous-task': {
    severity: 'loss',
    title: 'Host tasks with the same ids',
    explanation: 'They share a stream, batch, task and context, and were dropped. The device task has no launch.',
  },
  'no-phase': {
    severity: 'loss',
    title: 'Event without a phase',
    explanation: 'It has no "ph", so it cannot be drawn. It is kept for export.',
  },
  untimed: {
    severity: 'loss',
    title: 'Event without a time',
    explanation:
      'Its "ts" is missing, unreadable, or 0 in a trace of wall-clock times. It is kept for export, but not drawn or totalled.',
  },
  'stray-end': {
    severity: 'loss',
    title: 'End without a begin',
    explanation: 'No slice was open for it to close. It is kept for export.',
  },
  'bad-counter-value': {
    severity: 'loss',
    title: 'Counter value is missing or not a number',
    explanation: 'It is left out of the plot. One from Chrome JSON is kept for export.',
  },
  'flow-without-id': {
    severity: 'loss',
    title: 'Flow event without an id',
    explanation: 'Nothing says what it connects to. It is kept for export.',
  },
  'undrawn-packet': {
    severity: 'loss',
    title: 'Packet of a kind that is not drawn',
    explanation: 'Some kinds of Perfetto’s packets, such as heap profiles, are only counted, and are not exported.',
  },
  'bad-base-time': {
    severity: 'loss',
    title: 'Unreadable base time',
    explanation: '"baseTimeNanoseconds" is not a whole number, so it was not added to the times.',
  },
  'rounded-times': {
    severity: 'loss',
    title: 'Times were rounded',
    explanation:
      'A spreadsheet keeps 15 digits, or only those that it shows. Starts and durations are off; open the file that the profiler wrote.',
  },
  'ordered-only': {
    severity: 'doubt',
    title: 'Events have an order but no times',
    explanation:
      'The file only lists its events in order. Each was given one microsecond, so no duration means anything.',
  },
  'stray-counters': {
    severity: 'loss',
    title: 'Counters without a kernel',
    explanation:
      'No traced kernel has their dispatch, thread and time, so they are left out. They may be from another run.',
  },
  'undrawn-record': {
    severity: 'loss',
    title: 'Record that is not drawn',
    explanation:
      'It is of a kind that has no start and end, such as a sample of the program counter. It is not exported.',
  },
  'bare-backslash': {
    severity: 'repair',
    title: 'Unescaped backslash',
    explanation: 'A string with an invalid escape, such as a Windows path, was read literally.',
  },
  'unescaped-quote': {
    severity: 'repair',
    title: 'Unescaped or missing quote',
    explanation: 'The end of a string was inferred from what follows it.',
  },
  'control-character': {
    severity: 'repair',
    title: 'Control character in a string',
    explanation: 'It is kept, and escaped on export.',
  },
  'invalid-utf8': {
    severity: 'repair',
    title: 'Invalid UTF-8',
    explanation: 'Bytes that are not UTF-8 were replaced with U+FFFD.',
  },
  'bare-word': {
    severity: 'repair',
    title: 'Value that is not JSON',
    explanation:
      'A bare word such as inf or NaN was read as text. True, False and None were read as Python means them.',
  },
  'blank-value': {
    severity: 'repair',
    title: 'Blank value',
    explanation: 'A key has no value, and was read as null.',
  },
  'decimal-comma': {
    severity: 'repair',
    title: 'Decimal comma',
    explanation:
      'The profiler wrote a number in its locale, and 3,25 was read as 3.25. Run it with LC_NUMERIC=C to get valid JSON.',
  },
  duplicate: {
    severity: 'repair',
    title: 'Duplicate record',
    explanation:
      'It repeats the correlation id, track, name and times of another. It counts once in totals, and is kept for export.',
  },
  'redundant-api': {
    severity: 'repair',
    title: 'Redundant API',
    explanation:
      'It has no length, or overlaps the one before it of its thread and level. It is drawn, but owns no children or tasks.',
  },
  'outside-lifetime': {
    severity: 'repair',
    title: 'Slice outside its thread’s lifetime',
    explanation: 'It was still open when its thread or process ended, or was given times beyond. It is cut to fit.',
  },
  interrupted: {
    severity: 'doubt',
    title: 'Interrupted recording',
    explanation: 'It does not hold the end of the program. Every record that was complete is there.',
  },
  'text-after-end': {
    severity: 'doubt',
    title: 'Text after the end of the trace',
    explanation: 'Any events in it were read as part of this trace, on the same clock and with the same ids.',
  },
  unfinished: {
    severity: 'doubt',
    title: 'Unfinished slice',
    explanation:
      'It has no end, or no usable duration. It is drawn to the end of the trace and adds no time to totals.',
  },
  'missing-end': {
    severity: 'doubt',
    title: 'Begin without an end',
    explanation: 'The slice around it ended first, so it was ended there too. It may have been shorter.',
  },
  'misnamed-end': {
    severity: 'doubt',
    title: 'End with another name',
    explanation: 'No open slice has its name, so it closed the innermost one.',
  },
  'partial-overlap': {
    severity: 'doubt',
    title: 'Slices partly overlap',
    explanation: 'Slices on a thread should nest. These do not, and are drawn in lanes of their own.',
  },
  'starts-before-launch': {
    severity: 'doubt',
    title: 'Device operation before its launch',
    explanation: 'The host and device clocks disagree. The two are linked, and neither was moved.',
  },
  'repeated-file': {
    severity: 'doubt',
    title: 'A file repeats another',
    explanation:
      'Its device work is at the same nanoseconds as another file’s, as in a copy or an export. Totals count both.',
  },
  'far-apart': {
    severity: 'doubt',
    title: 'Files are far apart in time',
    explanation: 'They are other runs, or have other clocks. Align them by their starts to see them side by side.',
  },
  'shared-correlation': {
    severity: 'doubt',
    title: 'Correlation id used twice',
    explanation:
      'Separate calls carry one id, as in files joined by hand. Device work is tied to the latest call that began before the work.',
  },
  'other-run': {
    severity: 'doubt',
    title: 'File from another run',
    explanation:
      'It is named as one of a set, but does not fit the others. Its device work is drawn, and linked to no launch.',
  },
  'ambiguous-number': {
    severity: 'doubt',
    title: 'Number that can be read in two ways',
    explanation: 'Its comma or point may mark decimals or thousands. Save the file without separators of thousands.',
  },
  'thousands-separator': {
    severity: 'doubt',
    title: 'Separator of thousands',
    explanation:
      'A number such as 1,234,567 was read without its separators. In an event with no such number, 1,500 was read as 1.5. Run the profiler with LC_ALL=C.',
  },
  'lost-definition': {
    severity: 'doubt',
    title: 'Name, track or clock is not defined',
    explanation: 'The packet that defined it is missing. A number stands in for the name, and the time is as written.',
  },
  'no-clock': {
    severity: 'doubt',
    title: 'Clock is not described',
    explanation: 'The files that place a counter in time are missing. Its first record is put at the start.',
  },
  'guessed-interval': {
    severity: 'doubt',
    title: 'Time per sample is a guess',
    explanation:
      'The file gives no sampling rate, so each sample counts as the median gap. CPU times are too long if threads mostly slept. Record with -F, and print with "perf script --header".',
  },
  'distant-time': {
    severity: 'doubt',
    title: 'Time far from the rest',
    explanation:
      'It is over 104 days from the other events. A few such events are untimed: kept for export, but not drawn or totalled. Many are taken for a second clock, and drawn rounded.',
  },
} as const satisfies Record<string, Description>;

export type ProblemKind = keyof typeof PROBLEMS;

/** `byte` is a position in the source. An excerpt can name a line or a row. */
type Position = ProblemLocation & { byte: number };

export type Tallies = Map<ProblemKind, { count: number; first?: Position }>;

export class ProblemLog {
  readonly tallies: Tallies = new Map();

  add(kind: ProblemKind, location: Position): void {
    const tally = this.tallies.get(kind) ?? { count: 0, first: location };
    tally.count++;
    if (!tally.first || location.byte < tally.first.byte) tally.first = location;
    this.tallies.set(kind, tally);
  }

  /** For a problem of the whole source, which has no location. */
  setCount(kind: ProblemKind, count: number): void {
    if (count) this.tallies.set(kind, { count });
    else this.tallies.delete(kind);
  }

  has(kind: ProblemKind): boolean {
    return this.tallies.has(kind);
  }

  /** Takes in a log of a segment, whose slices count from `firstSlice` here. */
  include(tallies: Tallies, firstSlice = 0): this {
    for (const [kind, { count, first }] of tallies) {
      const moved = first?.slice === undefined ? first : { ...first, slice: firstSlice + first.slice };
      const known = this.tallies.get(kind);
      this.tallies.set(kind, { count: count + (known?.count ?? 0), first: known?.first ?? moved });
    }
    return this;
  }

  list(): Problem[] {
    return Object.entries(PROBLEMS).flatMap(([kind, description]) => {
      const tally = this.tallies.get(kind as ProblemKind);
      return tally ? [{ kind, ...description, ...tally }] : [];
    });
  }
}
