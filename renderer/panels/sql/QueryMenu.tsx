import '../../components/Menu.css';
import * as Menu from '@radix-ui/react-dropdown-menu';
import { ChevronDown } from 'lucide-react';
import { useState } from 'react';
import { SQL_EDITOR_ID } from '../../state/sql.ts';

type Entry = [title: string, query: string];

interface Props {
  title: string;
  /** Asked each time that it opens. */
  entries(): Entry[] | Promise<Entry[]>;
  onChoose(query: string): void;
}

export function QueryMenu({ title, entries, onChoose }: Props) {
  const [shown, setShown] = useState<Entry[]>();
  const focusEditor = (event: Event) => {
    event.preventDefault();
    document.getElementById(SQL_EDITOR_ID)?.focus();
  };
  return (
    <Menu.Root
      modal={false}
      open={shown !== undefined}
      onOpenChange={async (isOpen) => setShown(isOpen ? await entries() : undefined)}
    >
      <Menu.Trigger className="button">
        {title}
        <ChevronDown size={12} className="muted" />
      </Menu.Trigger>
      <Menu.Portal>
        <Menu.Content className="menu query-menu" align="start" collisionPadding={8} onCloseAutoFocus={focusEditor}>
          {shown?.map(([name, query]) => (
            <Menu.Item key={query} title={query} onSelect={() => onChoose(query)}>
              <span className="ellipsis">{name}</span>
            </Menu.Item>
          ))}
          {!shown?.length && <Menu.Item disabled>Nothing yet</Menu.Item>}
        </Menu.Content>
      </Menu.Portal>
    </Menu.Root>
  );
}
