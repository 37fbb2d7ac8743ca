import type { Source } from '../model/source.ts';
import type { DraftShelf } from './draft-shelf.ts';
import type { Segment } from './manifest.ts';

/**
 * A supplement is a result about one source that is worked out at first use, such as the breakdown of its steps. For a
 * source in the cache, the supplement is a file beside the segment, so that no later load works it out again.
 */
export interface Supplements {
  /** Whether each source and each supplement so far has gone into the cache or the store. */
  readonly hasKeptAll: boolean;
  /** Nothing if it is not stored. The caller closes its shelf. */
  read<Content>(source: Source, name: string): Segment<Content> | undefined;
  /** `build` may put pages on the shelf, and gives plain data. The caller closes the result's shelf. */
  make<Content>(
    source: Source,
    name: string,
    build: (shelf: DraftShelf) => Promise<Content>,
  ): Promise<Segment<Content>>;
}
