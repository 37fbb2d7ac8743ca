import type { Marker } from '../../electron/protocol/stored.ts';
import { formatDuration, parseDuration, resolveTime, TIME_HELP } from '../../electron/protocol/units.ts';
import { PEAKS_HELP, parsePeaks, writePeaks } from '../../electron/protocol/work.ts';
import { jump } from '../state/history.ts';
import { limitTo } from '../state/limit.ts';
import { openLink } from '../state/links.ts';
import { replaceMarker } from '../state/markers.ts';
import { usePanels } from '../state/panels.ts';
import { selectRange } from '../state/selection.ts';
import { shell, useShell } from '../state/shell.ts';
import { useTrace } from '../state/trace.ts';
import { fitRange, goTo, useView } from '../state/view.ts';
import { CodeDialog } from './CodeDialog.tsx';
import { Palette } from './Palette.tsx';
import { Prompt } from './Prompt.tsx';
import { RecordDialog } from './RecordDialog.tsx';
import { Shortcuts } from './Shortcuts.tsx';

export function Dialogs() {
  const dialog = usePanels((state) => state.dialog);
  switch (dialog?.kind) {
    case 'palette':
      return <Palette />;
    case 'shortcuts':
      return <Shortcuts />;
    case 'go-to-time':
      return (
        <Prompt
          title="Go to time"
          hint="From the start of the trace, such as 1.5ms, or a range such as 1.5ms - 2ms. A timestamp works too."
          action="Go"
          onSubmit={goToTime}
        />
      );
    case 'load-range':
      return <RangePrompt />;
    case 'open-link':
      return (
        <Prompt
          title="Open a link"
          hint="Paste a link that Copy Link to This View made."
          action="Open"
          onSubmit={openLink}
        />
      );
    case 'record':
      return <RecordDialog initial={dialog.form} />;
    case 'code':
      return <CodeDialog kernel={dialog.kernel} part={dialog.part} />;
    case 'marker':
      return <MarkerPrompt marker={dialog.marker} />;
    case 'peaks':
      return <PeaksPrompt model={dialog.model} />;
    default:
      return null;
  }
}

const RANGE_MARK = /\s*(?:-|–|\.\.|\bto\b)\s*/;

function RangePrompt() {
  const bounds = useTrace((state) => state.session?.overview.bounds);
  const length = bounds ? ` It lasts ${formatDuration(bounds.endNs - bounds.startNs)}.` : '';
  return (
    <Prompt
      title="Limit to a time range"
      hint={`From the start of the trace, such as 10s - 12.5s.${length}`}
      action="Limit"
      onSubmit={loadRange}
    />
  );
}

function loadRange(text: string): string | undefined {
  const [from, to, ...more] = text.split(RANGE_MARK).map(parseDuration);
  if (from === undefined || to === undefined || more.length || from > to)
    return `A range is two times with a dash between, each ${TIME_HELP}.`;
  limitTo({ from, to });
  return undefined;
}

function goToTime(text: string): string | undefined {
  const { bounds } = useView.getState();
  const { originNs = '0', zeroNs = '0' } = useTrace.getState().session?.overview ?? {};
  const parts = text.split(RANGE_MARK);
  const lastUnit = /\p{L}+$/u.exec(text)?.[0];
  const timeOf = (part: string) => {
    const typedNs = parseDuration(part) ?? (lastUnit ? parseDuration(part + lastUnit) : undefined);
    if (typedNs !== undefined) return resolveTime(typedNs, BigInt(originNs), bounds);
    // A bare number is taken only if it must be a "ts" copied from the file.
    const stampNs = parseDuration(`${part}us`) ?? 0n;
    const timeNs = Number(stampNs + BigInt(zeroNs));
    return stampNs > bounds.endNs - bounds.startNs && timeNs >= bounds.startNs && timeNs <= bounds.endNs ? timeNs : [];
  };
  const times = parts.flatMap(timeOf);
  if (times.length !== parts.length || times.length > 2) return `A time is ${TIME_HELP}.`;
  const [startNs, endNs] = [Math.min(...times), Math.min(bounds.endNs, Math.max(...times))];
  if (startNs > bounds.endNs) return `The trace ends at ${formatDuration(bounds.endNs - bounds.startNs)}.`;

  if (endNs > startNs) selectRange({ startNs, endNs }, { showStatistics: false });
  jump(() => (endNs > startNs ? fitRange({ startNs, endNs }) : goTo(startNs)));
  return undefined;
}

function PeaksPrompt({ model }: { model: string }) {
  const given = useShell((state) => state.settings.peaks[model]);
  function save(text: string) {
    const peaks = parsePeaks(text);
    if (text && !peaks) return `Peaks are ${PEAKS_HELP}.`;
    shell.givePeaks(model, peaks);
    return undefined;
  }
  return (
    <Prompt
      title={`Peaks of ${model || 'devices without a name'}`}
      hint={`Dense ${PEAKS_HELP}. They are kept for later traces. Leave this empty for Warpline’s own.`}
      action="Use"
      initial={writePeaks(given ?? {})}
      onSubmit={save}
    />
  );
}

function MarkerPrompt({ marker }: { marker: Marker }) {
  const { name, startNs, endNs } = marker;
  const save = (text: string) => (text ? void replaceMarker(marker, { ...marker, name: text }) : 'It needs a name.');
  const hint =
    endNs > startNs
      ? `${formatDuration(endNs - startNs)} from ${formatDuration(startNs)}`
      : `At ${formatDuration(startNs)}`;
  return (
    <Prompt
      title={endNs > startNs ? 'Name this range' : 'Name this marker'}
      hint={hint}
      action="Save"
      initial={name}
      onSubmit={save}
    />
  );
}
