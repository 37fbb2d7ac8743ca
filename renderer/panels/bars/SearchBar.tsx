import { ChevronDown, ChevronUp, Regex, Search, Square, X } from 'lucide-react';
import type { KeyboardEvent } from 'react';
import type { SearchStatus } from '../../../electron/protocol/analysis.ts';
import { formatCount, parseDuration } from '../../../electron/protocol/units.ts';
import { CommandButton } from '../../components/CommandButton.tsx';
import { IconButton } from '../../components/IconButton.tsx';
import { listSlices } from '../../state/panels.ts';
import { clearHighlight, editSearch, stepMatch, useSearch } from '../../state/search.ts';
import { useSelection } from '../../state/selection.ts';
import type { TraceSession } from '../../state/trace.ts';
import { WhatIfButton } from '../analysis/WhatIfButton.tsx';

function onKeyDown({ key, shiftKey, currentTarget }: KeyboardEvent<HTMLInputElement>): void {
  if (key === 'Enter') stepMatch(shiftKey ? -1 : 1);
  if (key !== 'Escape') return;
  editSearch({ text: '', minDuration: '', maxDuration: '' });
  currentTarget.blur();
}

export function SearchBar({ session }: { session: TraceSession }) {
  const { form, status, highlight } = useSearch();
  const durationField = (field: 'minDuration' | 'maxDuration', sign: string, label: string, example: string) => (
    <label className="field duration" title={`${label}, such as ${example}`}>
      <span className="muted">{sign}</span>
      <input
        aria-label={label}
        placeholder={field === 'minDuration' ? 'min' : 'max'}
        value={form[field]}
        aria-invalid={form[field].trim() !== '' && parseDuration(form[field]) === undefined}
        onChange={(event) => editSearch({ [field]: event.target.value })}
        onKeyDown={onKeyDown}
      />
    </label>
  );
  return (
    <search className="search-bar" aria-busy={status?.state === 'running'}>
      {highlight && (
        <span className="highlight">
          <span className="ellipsis" title={highlight.title}>
            {highlight.title}
          </span>
          {highlight.evidence && !session.overview.isLive && (
            <WhatIfButton title={highlight.title} target={{ kind: 'evidence', evidence: highlight.evidence }} />
          )}
          <IconButton icon={X} label="Clear the highlight" onClick={() => clearHighlight()} />
        </span>
      )}
      {status && <Status status={status} canTryArgs={!form.inArgs && form.text !== ''} />}
      {status?.state === 'running' && !highlight && (
        <IconButton icon={Square} label="Stop searching" onClick={() => session.engine.stopSearch()} />
      )}
      <div className="field query">
        <Search size={13} className="muted" />
        <input
          id="search"
          aria-label="Search"
          placeholder="Search slices"
          value={form.text}
          onChange={(event) => editSearch({ text: event.target.value })}
          onKeyDown={onKeyDown}
        />
        <button
          type="button"
          className="button"
          title="Search args too. This reads the file again."
          aria-pressed={form.inArgs}
          onClick={() => editSearch({ inArgs: !form.inArgs })}
        >
          args
        </button>
        <IconButton
          icon={Regex}
          label="Regular expression"
          aria-pressed={form.isRegex}
          onClick={() => editSearch({ isRegex: !form.isRegex })}
        />
      </div>
      {durationField('minDuration', '≥', 'Shortest duration', '40us')}
      {durationField('maxDuration', '≤', 'Longest duration', '1.5ms')}
      <CommandButton id="previous-match" icon={ChevronUp} disabled={!status?.count} />
      <CommandButton id="next-match" icon={ChevronDown} disabled={!status?.count} />
    </search>
  );
}

function Status({
  status: { state, count, error, fraction },
  canTryArgs,
}: {
  status: SearchStatus;
  canTryArgs: boolean;
}) {
  const current = useSearch((search) => search.current);
  const isOnMatch = useSelection(({ details }) => details !== undefined && details.slice.id === current?.slice);
  if (state === 'failed' && !count) {
    return (
      <output className="ellipsis failure" title={error}>
        {error}
      </output>
    );
  }
  const suffix = {
    running: fraction === undefined ? '…' : ` so far, ${Math.floor(fraction * 100)}%`,
    stopped: ', stopped',
    done: '',
    failed: ', without args',
  }[state];
  if (!count) {
    return (
      <output className="ellipsis muted">
        {state === 'running' && fraction === undefined ? 'Searching' : 'No matches'}
        {suffix}
        {state === 'done' && canTryArgs && (
          <button type="button" className="link" onClick={() => editSearch({ inArgs: true })}>
            Try args
          </button>
        )}
      </output>
    );
  }
  return (
    <output className="number">
      <button
        type="button"
        className="link"
        title={error ? `Args cannot be read: ${error}` : 'List the matches'}
        onClick={() => listSlices({ title: useSearch.getState().highlight?.title ?? 'Matches', of: 'matches' })}
      >
        {isOnMatch && current
          ? `${formatCount(current.place)} of ${formatCount(count)}`
          : `${formatCount(count)} ${count === 1 ? 'match' : 'matches'}`}
        {suffix}
      </button>
    </output>
  );
}
