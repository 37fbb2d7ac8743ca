import './Files.css';
import {
  ALIGN_METHODS,
  type AlignmentRequest,
  describeMethod,
  formatOffset,
  parseOffset,
  type SourceInfo,
} from '../../electron/protocol/sources.ts';
import { formatCount, TIME_HELP } from '../../electron/protocol/units.ts';
import { SmallCsvButtons } from '../components/CsvButtons.tsx';
import { shell, showError } from '../state/shell.ts';
import type { TraceSession } from '../state/trace.ts';

async function align(request: AlignmentRequest): Promise<void> {
  const cause = await shell.align(request);
  if (cause) showError('Cannot align', `${cause.charAt(0).toUpperCase()}${cause.slice(1)}.`);
}

/** What was opened together, and how it is lined up. */
export function Files({
  session: {
    alignment,
    overview: { sources, skipped },
  },
}: {
  session: TraceSession;
}) {
  return (
    <div className="sheet">
      <header>
        <strong>Align by</strong>
        {(Object.keys(ALIGN_METHODS) as AlignmentRequest['method'][]).map((method) => (
          <button
            key={method}
            type="button"
            className="button outlined"
            aria-pressed={method === alignment.method}
            disabled={sources.length < 2}
            onClick={() => align({ ...alignment, method })}
          >
            {ALIGN_METHODS[method]}
          </button>
        ))}
        <span className="ellipsis muted">or type an offset, such as -250us. An empty field undoes it.</span>
        <SmallCsvButtons
          name="files"
          columns={['File', 'Rank', 'Format', 'Events', 'Offset (ns)', 'Placed by']}
          cells={sources.map(({ name, rank = '', format, events, alignment: own }) => [
            name,
            rank,
            format,
            events,
            own.offsetNs,
            describeMethod(own),
          ])}
        />
      </header>
      <div>
        <table className="plain-table files selectable">
          <thead>
            <tr>
              <th>File</th>
              <th className="number">Rank</th>
              <th>Format</th>
              <th className="number">Events</th>
              <th>Offset</th>
              <th>Placed by</th>
            </tr>
          </thead>
          <tbody>
            {sources.map((source) => (
              <SourceRow key={source.name} source={source} request={alignment} isAlone={sources.length < 2} />
            ))}
            {skipped.map(({ name, reason, isFailure }) => (
              <tr key={name} className={isFailure ? 'failed' : 'muted'}>
                <td className="ellipsis" title={name}>
                  {name}
                </td>
                <td />
                <td colSpan={4}>Not read: {reason}.</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}

function SourceRow({
  source: { name, rank, format, events, alignment },
  request,
  isAlone,
}: {
  source: SourceInfo;
  request: AlignmentRequest;
  isAlone: boolean;
}) {
  const shown = formatOffset(alignment.offsetNs);
  // An empty field goes back to the method.
  const submit = (text: string) => {
    const { [name]: _, ...others } = request.offsets;
    const offsetNs = parseOffset(text);
    if (text.trim() && offsetNs === undefined) showError('Cannot align', `An offset is ${TIME_HELP}.`);
    else align({ ...request, offsets: offsetNs === undefined ? others : { ...others, [name]: offsetNs } });
  };
  return (
    <tr>
      <td className="ellipsis" title={name}>
        {name}
      </td>
      <td className="number">{rank}</td>
      <td className="ellipsis">{format}</td>
      <td className="number">{formatCount(events)}</td>
      <td>
        <span className="field">
          <input
            key={shown}
            aria-label={`Offset of ${name}`}
            defaultValue={shown}
            disabled={isAlone}
            onKeyDown={({ key, currentTarget }) => key === 'Enter' && submit(currentTarget.value)}
            onBlur={({ currentTarget }) => {
              currentTarget.value = shown;
            }}
          />
        </span>
      </td>
      <td>{describeMethod(alignment)}</td>
    </tr>
  );
}
