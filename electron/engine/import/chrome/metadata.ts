import type { Thread } from '../../model/tracks.ts';

/** Applies an `M` event. Of two that say different things, the later wins. */
export function applyMetadata(thread: Thread, name: string, args: [key: string, value: string][]): void {
  const arg = (wanted: string) => args.findLast(([key]) => key === wanted)?.[1] ?? '';
  const sortIndex = () => {
    const index = Number.parseFloat(arg('sort_index'));
    return Number.isFinite(index) ? index : undefined;
  };
  switch (name) {
    case 'process_name':
      thread.process.name = arg('name').trim();
      break;
    case 'process_labels':
      if (arg('labels')) thread.process.labels.add(arg('labels'));
      break;
    case 'process_sort_index':
      thread.process.sortIndex = sortIndex();
      break;
    case 'thread_name':
      thread.name = arg('name').trim();
      break;
    case 'thread_sort_index':
      thread.sortIndex = sortIndex();
      break;
  }
}
