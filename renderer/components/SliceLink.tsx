import type { SliceRef } from '../../electron/protocol/engine.ts';
import { selectSlice } from '../state/selection.ts';

/** A slice's name, which selects it and shows it on the timeline. */
export function SliceLink({ slice }: { slice: SliceRef }) {
  return (
    <button type="button" className="link ellipsis" title={slice.name} onClick={() => selectSlice(slice.id)}>
      {slice.name || '(no name)'}
    </button>
  );
}
