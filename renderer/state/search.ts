import { create } from 'zustand';
import type { SearchQuery, SearchStatus } from '../../electron/protocol/analysis.ts';
import type { Arrow } from '../../electron/protocol/engine.ts';
import type { Evidence } from '../../electron/protocol/insights.ts';
import { parseDuration, type SliceId, TIME_HELP } from '../../electron/protocol/units.ts';
import { usePanels } from './panels.ts';
import { stepSelection } from './selection.ts';
import { currentEngine, onSessionChange } from './trace.ts';
import { raise } from './tracks.ts';
import { useView } from './view.ts';

/** Searching args can mean reading the file again. Below this many events that is quick enough to do unasked. */
const ARGS_BY_DEFAULT_EVENTS = 500_000;

export interface SearchForm {
  text: string;
  isRegex: boolean;
  inArgs: boolean;
  minDuration: string;
  maxDuration: string;
}

interface Search {
  form: SearchForm;
  /** Missing while the form asks for nothing. */
  status?: SearchStatus;
  /** Changes whenever tiles would show other matches. */
  version: number;
  /** The match that was stepped to. */
  current?: { slice: SliceId; place: number };
  /** If the matches are the slices behind a figure, and not the form's. */
  highlight?: { title: string; arrows: Arrow[]; evidence?: Evidence };
}

export const useSearch = create<Search>(() => ({
  form: { text: '', isRegex: false, inArgs: false, minDuration: '', maxDuration: '' },
  version: 0,
}));

// A reload keeps the search, and so does the end of a preview, whose few events say nothing of the cost of args.
onSessionChange((session, before) => {
  const kept = session?.path === before?.path && useSearch.getState().form;
  const inArgs = !session?.isPreview && (session?.overview.totals.events ?? 0) < ARGS_BY_DEFAULT_EVENTS;
  useSearch.setState({ form: kept || { ...useSearch.getInitialState().form, inArgs }, version: 0 }, true);
  if (kept) editSearch({});
});

export function onSearchChanged(status: SearchStatus | undefined): void {
  useSearch.setState(({ version }) => ({ status, version: version + 1 }));
}

/** Each keystroke starts a search, which abandons the last. */
export function editSearch(change: Partial<SearchForm>): void {
  const form = { ...useSearch.getState().form, ...change };
  useSearch.setState({ form, current: undefined, highlight: undefined });
  raise([]);
  const { text, isRegex, inArgs, minDuration, maxDuration } = form;
  const [minDurNs, maxDurNs] = [minDuration, maxDuration].map((typed) =>
    typed.trim() ? Number(parseDuration(typed)) : undefined,
  );
  const isUnreadable = Number.isNaN(minDurNs) || Number.isNaN(maxDurNs);
  const isEmpty = !text && minDurNs === undefined && maxDurNs === undefined;
  const query: SearchQuery | undefined =
    isUnreadable || isEmpty ? undefined : { text, isRegex, inArgs, minDurNs, maxDurNs };
  const nothing = { count: 0, bins: new Uint8Array(0) };
  if (query) useSearch.setState({ status: { ...nothing, state: 'running' } });
  currentEngine()?.search(query);
  if (isEmpty && usePanels.getState().listing?.of === 'matches') usePanels.setState({ listing: undefined });
  if (!query)
    onSearchChanged(isUnreadable ? { ...nothing, state: 'failed', error: `A duration is ${TIME_HELP}.` } : undefined);
}

export function startHighlight(title: string): Search['highlight'] {
  const form = { ...useSearch.getState().form, text: '', minDuration: '', maxDuration: '' };
  const highlight = { title, arrows: [] };
  useSearch.setState({
    form,
    highlight,
    current: undefined,
    status: { state: 'running', count: 0, bins: new Uint8Array(0) },
  });
  return highlight;
}

/** Any, or only one with this title. */
export function clearHighlight(title?: string): void {
  const { highlight } = useSearch.getState();
  if (highlight && (title ?? highlight.title) === highlight.title) editSearch({});
}

/** Without a selection, the first step starts from the edge of the view. */
export function stepMatch(direction: 1 | -1): void {
  stepSelection(async (slice) => {
    const { startNs, endNs } = useView.getState();
    const current = await currentEngine()?.stepMatch(
      slice === undefined ? { timeNs: direction > 0 ? startNs : endNs } : { slice },
      direction,
    );
    useSearch.setState({ current });
    return current?.slice;
  });
}
