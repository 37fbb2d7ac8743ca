import '../components/Menu.css';
import * as Menu from '@radix-ui/react-dropdown-menu';
import { hide, move, type Siblings, setCollapsed, setFolded, togglePinned } from '../state/tracks.ts';
import type { Row, Rows } from './rows.ts';

export interface MenuRequest {
  row: Row;
  /** The header's own button, which gets the focus back. */
  opener: HTMLElement | null;
  clientX: number;
  clientY: number;
}

export const siblingsOf = (row: Row, isPinned: boolean): Siblings =>
  isPinned ? 'pinned' : row.kind === 'group' ? 'groups' : row.group;

interface Props {
  request: MenuRequest;
  rows: Rows;
  isPinned: boolean;
  onClose(): void;
}

/** One menu serves all the headers of a pane. */
export function RowMenu({ request: { row, opener, clientX, clientY }, rows, isPinned, onClose }: Props) {
  const item = row.kind === 'track' ? row.track : row.group;
  const within = siblingsOf(row, isPinned);
  const siblings = rows.all.filter((other) => siblingsOf(other, isPinned) === within);
  const place = siblings.findIndex(({ key }) => key === row.key);
  const moveTo = (label: string, target?: Row) => (
    <Menu.Item
      disabled={!target || target.key === row.key}
      onSelect={() => target && move(within, row.key, target.key)}
    >
      {label}
    </Menu.Item>
  );
  return (
    <Menu.Root open modal={false} onOpenChange={onClose}>
      <Menu.Trigger
        className="menu-anchor"
        tabIndex={-1}
        aria-label={item.name}
        style={{ left: clientX, top: clientY }}
      />
      <Menu.Portal>
        <Menu.Content className="menu" align="start" onCloseAutoFocus={() => opener?.focus()}>
          {row.kind === 'track' && (
            <Menu.Item onSelect={() => togglePinned(row.track)}>{isPinned ? 'Unpin' : 'Pin to top'}</Menu.Item>
          )}
          <Menu.Item onSelect={() => setCollapsed([item], !row.isCollapsed)}>
            {row.isCollapsed ? 'Expand' : 'Collapse'}
          </Menu.Item>
          {row.kind === 'track' && Boolean(row.track.folded?.lanes) && (
            <Menu.Item onSelect={() => setFolded(row.track, !row.isFolded)}>
              {row.isFolded ? 'Show' : 'Fold'} Python frames
            </Menu.Item>
          )}
          <Menu.Item onSelect={() => hide(item)}>Hide</Menu.Item>
          <Menu.Separator className="separator" />
          {moveTo('Move to top', siblings[0])}
          {moveTo('Move up', siblings[place - 1])}
          {moveTo('Move down', siblings[place + 1])}
        </Menu.Content>
      </Menu.Portal>
    </Menu.Root>
  );
}
