import type { SearchQuery, SearchStatus } from '../../../protocol/analysis.ts';
import { scanBlocks } from '../../import/chrome/scan-blocks.ts';
import type { LoadedTrace } from '../../load-trace.ts';
import { itemAt } from '../../model/columns.ts';
import { RecordSet } from '../../model/record-set.ts';
import { describeError } from '../../model/trace-error.ts';
import { Job } from '../job.ts';
import { displayName } from '../names.ts';
import { SliceSet } from '../slice-set.ts';
import { LaneMatches } from './lane-matches.ts';
import { createMatcher, type Matcher } from './matcher.ts';

/** Each report has the window fetch and draw its tiles again, so they come more seldom as a search goes on. */
const FIRST_REPORT_INTERVAL_MS = 400;
const LAST_REPORT_INTERVAL_MS = 2000;

/** One search and what it has found so far. Names come first, and then args as the file is read again. */
export class Search {
  readonly matches: SliceSet;
  readonly inLanes: LaneMatches;
  private readonly stopping = new AbortController();
  private readonly job = new Job(this.stopping.signal);
  private isOver = false;
  /** Resolves once the names have been searched, or the search is over. */
  named: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly loaded: LoadedTrace,
    private readonly query: SearchQuery,
    private readonly onStatus: (status: SearchStatus) => void,
  ) {
    this.matches = new SliceSet(loaded.trace, query);
    this.inLanes = new LaneMatches(this.matches);
  }

  async run(): Promise<void> {
    try {
      const matcher = createMatcher(this.query, this.stopping.signal);
      const naming = this.matchLabels(matcher).then((wanted) => this.matches.addLabelled(this.job, wanted));
      this.named = naming.catch(() => {});
      await naming;
      if (this.query.inArgs && this.query.text) await this.searchArgs(matcher);
      this.end('done');
    } catch (error) {
      this.end('failed', describeError(error));
    }
  }

  stop(): void {
    this.end('stopped');
  }

  /** Stops without a word. */
  abandon(): void {
    this.isOver = true;
    this.stopping.abort();
  }

  private async matchLabels(matcher: Matcher): Promise<Uint8Array> {
    const { trace } = this.loaded;
    const wanted = new Uint8Array(trace.labels.length);
    if (!this.query.text) return wanted.fill(1);
    for (let from = 0; from < wanted.length; from += 8192) {
      const texts = trace.labels.slice(from, from + 8192).map((label) => {
        const shown = displayName(trace, label);
        return `${label.name}\n${label.category}${shown === label.name ? '' : `\n${shown}`}`;
      });
      for (const index of await matcher(texts)) wanted[from + index] = 1;
      await this.job.takeTurns();
    }
    return wanted;
  }

  private async searchArgs(matcher: Matcher): Promise<void> {
    const { trace, source } = this.loaded;
    const { slices, ends } = trace;
    await source.assertUnchanged();
    const reader = source.readerAt(0);
    const found = new RecordSet();
    let next = 0;
    let reportAt = 0;
    let intervalMs = FIRST_REPORT_INTERVAL_MS;
    for await (const block of scanBlocks(reader, { argLines: true })) {
      if (performance.now() > reportAt) {
        this.report('running', { fraction: reader.fraction() });
        reportAt = performance.now() + intervalMs;
        intervalMs = Math.min(LAST_REPORT_INTERVAL_MS, 2 * intervalMs);
      }
      const { inFileOrder, begin } = block.columns;
      for (const index of await matcher(block.scan.argLines))
        found.add(block.position + (begin[itemAt(inFileOrder, index)] ?? 0));
      // Ids follow the file closely but not exactly. A slice that is passed over here has its turn later.
      const scannedUntil = block.position + block.scan.next;
      for (; next < slices.length && slices.record.get(next) < scannedUntil; next++) {
        if (found.has(slices.record.get(next))) this.matches.add(next);
      }
      await this.job.takeTurns();
    }

    await this.job.inSlabs(ends.length ? slices.length : 0, (from, to) => {
      for (let slice = from; slice < to; slice++) {
        const end = slices.pairing.get(slice) - 1;
        if (end >= 0 && found.has(ends.record.get(end))) this.matches.add(slice);
      }
    });
  }

  private end(state: SearchStatus['state'], error?: string): void {
    this.report(state, { error });
    this.abandon();
  }

  private report(state: SearchStatus['state'], more: Partial<SearchStatus>): void {
    if (this.isOver) return;
    this.inLanes.forget();
    this.onStatus({ state, count: this.matches.size, bins: this.matches.bins, ...more });
  }
}
