import { DIALECTS } from '../../dialects/registry.ts';
import { NotATrace, TraceError } from '../../model/trace-error.ts';
import type { Note } from '../addon.ts';
import type { TraceBuilder } from '../builder.ts';
import type { Format } from '../format.ts';
import type { ByteReader, ByteSource } from '../source/byte-source.ts';
import { PROFILE_EVENTS, ProfilesInTrace } from '../v8/in-trace.ts';
import { decodeBlock } from './decode-block.ts';
import { type Lexicons, readLexicons } from './dictionaries.ts';
import { chromeArgs, chromeNumbers } from './read-args.ts';
import { reportAt, reportRepairs } from './report.ts';
import { type Block, NoteKind, State, splitMember } from './rows.ts';
import { readSamples, SAMPLE_KEYS } from './samples.ts';
import { scanBlocks } from './scan-blocks.ts';
import { StrictRun } from './strict-run.ts';

/** An array that has shown no event by here is taken to hold none. */
const GIVE_UP_BYTES = 64 << 20;

const NO_EVENTS = 'not a trace: nothing in it is an event with a "ph"';

/** Whatever no other format recognises is tried as this. */
export const chrome: Format = {
  name: 'Chrome JSON',
  recognises: () => true,
  eventText: async (input) => input.file.bytes,
  async reopen(input) {
    input.argsReader = (upcoming) => chromeArgs(input.file.bytes, upcoming);
    input.numbersReader = () => chromeNumbers(input.file.bytes);
  },
  async *read(input, builder, { chunkBytes }) {
    await chrome.reopen(input);
    yield* readChrome(input.file.bytes, builder, chunkBytes);
  },
};

/** `prepare` may change a block before it is decoded. */
export async function* readChrome(
  text: ByteSource,
  builder: TraceBuilder,
  chunkBytes?: number,
  prepare?: (block: Block) => void,
): AsyncGenerator<number | undefined> {
  builder.source.hasBytePositions = true;
  const reader = text.readerAt(0);
  const file = new ChromeFile(builder);
  for await (const block of scanBlocks(reader, { chunkBytes, wantsArgSets: builder.wantsArgSets })) {
    prepare?.(block);
    file.add(block);
    if (block.window.endsFile) file.finish(block, reader);
    yield reader.fraction(block.position + block.scan.next);
  }
}

/** What spans blocks: the origin, the top-level members, and whether this is a trace at all. */
class ChromeFile {
  private lexicons: Lexicons | undefined;
  private readonly strictRun = new StrictRun();
  private hasPhase = false;
  private hasEventsKey = false;
  private readonly memberKeys = new Set<string>();
  private readonly sampleMembers = new Map<string, { value: unknown; position: number }>();

  private readonly profiles: ProfilesInTrace;

  constructor(private readonly builder: TraceBuilder) {
    this.profiles = new ProfilesInTrace(builder);
  }

  add(block: Block): void {
    this.strictRun.add(block);
    for (const note of block.notes) this.addNote(block, note);
    if (!this.builder.source.isOriginGuessed) this.chooseOrigin(block);
    for (let row = 0; row < block.length && !this.hasPhase; row++) this.hasPhase = block.phase(row) !== '\0';
    if (!this.hasPhase && !this.memberKeys.size && block.position > GIVE_UP_BYTES) throw new NotATrace(NO_EVENTS);
    this.lexicons ??= readLexicons(this.builder, block);
    this.addProfiles(block, this.lexicons);
    decodeBlock(this.builder, block, this.lexicons);
    this.builder.source.eventCount += block.length;
  }

  finish(last: Block, reader: ByteReader): void {
    const { problems } = this.builder.source;
    const end = { byte: last.position + last.window.length };
    this.builder.source.bytes = end.byte;
    this.builder.source.strictEvents = this.strictRun.found;
    const { state } = last.scan;
    const defect = reader.defect();
    if (defect) problems.add(defect, end);
    // The format lets a bare array stay open, but not the object form.
    const isInObject =
      state === State.Members
        ? this.hasEventsKey || this.memberKeys.size > 0
        : state === State.Events && this.hasEventsKey;
    if (isInObject && !problems.has('text-after-end')) problems.add('cut-off', end);
    const [samples, frames] = SAMPLE_KEYS.map((key) => this.sampleMembers.get(key));
    if (samples && frames) readSamples(this.builder, samples.value, frames.value, samples.position);
    // An export has these samples in its members too.
    else this.profiles.write(end.byte);
    if (!this.hasPhase && !this.builder.trace.slices.length) this.refuseUnlessEmptyTrace(state, defect !== undefined);
    this.builder.classifyByProcess();
  }

  private addProfiles(block: Block, { names }: Lexicons): void {
    for (let row = block.scan.completeCount + block.scan.flowCount; row < block.length; row++)
      if ('PI'.includes(block.phase(row)) && PROFILE_EVENTS.includes(names.get(block.label(row)).name))
        this.profiles.add(block.window.bytes.toString('utf8', block.begin(row), block.end(row)));
  }

  private refuseUnlessEmptyTrace(state: number, badGzip: boolean): void {
    const { problems, eventCount } = this.builder.source;
    if (badGzip) throw new TraceError('the gzip stream is cut off or damaged before the first event');
    if (state === State.Start) throw new TraceError('the file is empty');
    if (problems.has('cut-off')) throw new TraceError('the file ends before its first whole event');
    const damage = problems.list().find(({ kind }) => kind === 'damaged-record')?.first;
    if (damage)
      throw new TraceError(
        `no event in it can be read; the first record that is not valid JSON, or no event, starts at byte ${damage.byte}`,
      );
    if (state === State.Ended && !this.hasEventsKey && !eventCount) {
      throw new NotATrace('not a trace: it is JSON, but has no "traceEvents" array');
    }
    if (eventCount || problems.has('text-after-end')) throw new NotATrace(NO_EVENTS);
  }

  /** The median, so that one wild timestamp does not have the file read again. */
  private chooseOrigin(block: Block): void {
    const { seconds, nanoseconds } = block.columns;
    const timed = new Float64Array(seconds.length);
    let count = 0;
    for (let row = 0; row < seconds.length; row++)
      if ((seconds[row] || nanoseconds[row]) && block.phase(row) !== 'M') timed[count++] = seconds[row] ?? 0;
    const median = timed.subarray(0, count).sort()[count >> 1];
    this.builder.source.isOriginGuessed = median !== undefined;
    this.builder.source.originSeconds = median ?? 0;
  }

  private addNote(block: Block, note: Note): void {
    const { source } = this.builder;
    switch (note.kind) {
      case NoteKind.Member:
        this.addMember(block, note);
        break;
      case NoteKind.EventsBegin:
        this.hasEventsKey = true;
        break;
      case NoteKind.Damaged:
        reportAt(source, 'damaged-record', block, note.begin);
        break;
      case NoteKind.CutOff:
        reportAt(source, 'cut-off', block, note.begin);
        break;
      case NoteKind.TextAfterEnd:
        reportAt(source, 'text-after-end', block, note.begin);
        break;
    }
  }

  private addMember(block: Block, note: Note): void {
    const { builder } = this;
    const { key, json } = splitMember(note);
    reportRepairs(builder.source, block, note.begin, note.repairs, false);
    if (this.memberKeys.has(key)) return;
    this.memberKeys.add(key);

    if (SAMPLE_KEYS.includes(key))
      this.sampleMembers.set(key, { value: JSON.parse(json), position: block.position + note.begin });
    if (key === 'baseTimeNanoseconds') {
      const baseNs = parseWholeNumber(json);
      if (baseNs === undefined) reportAt(builder.source, 'bad-base-time', block, note.begin);
      else builder.source.clockOffsetNs = baseNs;
    }
    for (const { deviceNames, ranks, setUp, losses, restorers } of DIALECTS) {
      restorers?.get(key)?.(JSON.parse(json), builder.source);
      for (const message of losses?.get(key)?.(JSON.parse(json)) ?? []) builder.source.reportLoss(message, true);
      for (const [title, value] of setUp?.get(key)?.(JSON.parse(json)) ?? [])
        if (typeof value === 'string' || typeof value === 'number') builder.source.setUp.set(title, String(value));
      const rank = ranks?.get(key)?.(JSON.parse(json));
      // A rank that a script took from its environment is text.
      if (/^-?\d{1,15}$/.test(String(rank))) builder.source.rank = Number(rank);
      for (const [pid, name] of deviceNames?.get(key)?.(JSON.parse(json)) ?? []) builder.process(pid).deviceName = name;
    }
  }
}

/** A JSON number or string of digits, exactly. Tools that rewrite traces give it an exponent. */
function parseWholeNumber(json: string): bigint | undefined {
  const [, whole, fraction = '', exponent = '0'] =
    /^"?(-?\d{1,30})(?:\.(\d{1,30}))?(?:e\+?(\d\d?))?"?$/i.exec(json) ?? [];
  if (whole === undefined) return undefined;
  return (BigInt(whole + fraction) * 10n ** BigInt(exponent)) / 10n ** BigInt(fraction.length);
}
