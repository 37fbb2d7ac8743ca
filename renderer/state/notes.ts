// Keeps the view, the markers and the arrangement of tracks for the next time a trace is opened.
import type { Notes } from '../../electron/protocol/stored.ts';
import { forgetHistory } from './history.ts';
import { useMarkers } from './markers.ts';
import { shell, showError } from './shell.ts';
import { onSessionChange, type TraceSession } from './trace.ts';
import { NO_ARRANGEMENT, useTracks } from './tracks.ts';
import { showRange, useView, wholeView } from './view.ts';

const SAVE_AFTER_MS = 400;

/** The trace on show, and its notes as they were last stored. */
let shown: { session: TraceSession; notes: Notes; hasWarned?: boolean } | undefined;
let timer: ReturnType<typeof setTimeout> | undefined;

function currentNotes(): Notes {
  const { startNs, endNs, bounds } = useView.getState();
  const isWhole = endNs - startNs >= wholeView().endNs - wholeView().startNs;
  return {
    view: isWhole ? undefined : { startNs: startNs - bounds.startNs, endNs: endNs - bounds.startNs },
    markers: useMarkers.getState().markers,
    arrangement: useTracks.getState().arrangement,
  };
}

export async function saveNotes(): Promise<void> {
  clearTimeout(timer);
  const saving = shown;
  const notes = currentNotes();
  if (!saving || JSON.stringify(notes) === JSON.stringify(saving.notes)) return;
  saving.notes = notes;
  const cause = await shell.saveNotes(saving.session.fingerprint, notes);
  if (!cause || saving.hasWarned || !notes.markers.length) return;
  saving.hasWarned = true;
  showError('Cannot save the markers', `They will be gone when this trace is closed. ${cause}`);
}

const absoluteStart = ({ overview }: TraceSession) => BigInt(overview.originNs) + BigInt(overview.bounds.startNs);

/** A file that has changed keeps its view and tracks. Its markers only make sense if it is still the same run. */
function notesFor(session: TraceSession): Notes | undefined {
  if (shown?.session.fingerprint === session.fingerprint) return shown.notes;
  if (session.storedNotes || shown?.session.path !== session.path) return session.storedNotes;
  return {
    ...shown.notes,
    markers: absoluteStart(shown.session) === absoluteStart(session) ? shown.notes.markers : [],
  };
}

function restore(session: TraceSession | undefined): void {
  const { view, markers = [], arrangement = NO_ARRANGEMENT } = (session && notesFor(session)) ?? {};
  const traceStartNs = session?.overview.bounds.startNs ?? 0;
  useMarkers.setState({ markers });
  useTracks.setState({ arrangement });
  if (view) showRange({ startNs: traceStartNs + view.startNs, endNs: traceStartNs + view.endNs });
  forgetHistory();
  shown = session && { session, notes: session.storedNotes ?? { markers: [], arrangement: NO_ARRANGEMENT } };
}

export function keepNotes(): void {
  onSessionChange(restore);
  const saveSoon = () => {
    clearTimeout(timer);
    timer = setTimeout(saveNotes, SAVE_AFTER_MS);
  };
  for (const store of [useView, useMarkers, useTracks]) store.subscribe(saveSoon);
  window.addEventListener('beforeunload', () => void saveNotes());
}
