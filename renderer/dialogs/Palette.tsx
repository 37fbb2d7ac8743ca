import { Command } from 'cmdk';
import { Check } from 'lucide-react';
import { flushSync } from 'react-dom';
import { COMMANDS, type CommandId, isChecked, MENUS } from '../../electron/protocol/commands.ts';
import { isAvailable, runCommand } from '../state/commands.ts';
import { showDialog } from '../state/panels.ts';
import { useShell } from '../state/shell.ts';
import { Keys, Modal } from './Modal.tsx';

function run(id: CommandId): void {
  // A command may move the focus, which it cannot while the dialog is open.
  flushSync(showDialog);
  runCommand(id);
}

/** Every typed word must be there. A label that starts with the text comes first. */
function score(label: string, search: string, keywords: string[] = []): number {
  const text = [label, ...keywords].join(' ').toLowerCase().replace('colour', 'colour color');
  const typed = search.toLowerCase().trim();
  return typed.split(/\s+/).every((word) => text.includes(word)) ? (text.startsWith(typed) ? 1 : 0.5) : 0;
}

export function Palette() {
  const settings = useShell((state) => state.settings);
  const items = Object.entries(MENUS).flatMap(([menu, groups]) =>
    groups.flat().map((id) => ({ menu, id, command: COMMANDS[id] })),
  );
  return (
    <Modal title="Command palette" className="palette">
      <Command label="Command" filter={score} loop>
        <div className="field">
          <Command.Input placeholder="Type a command" />
        </div>
        <Command.List>
          <Command.Empty className="muted">No such command</Command.Empty>
          {items
            .filter(({ id }) => id !== 'palette' && isAvailable(id))
            .map(({ menu, id, command }) => (
              <Command.Item key={id} value={command.label} keywords={[menu]} onSelect={() => run(id)}>
                <span className="menu-name muted">{menu}</span>
                {command.label}
                {isChecked(command, settings) && <Check size={13} aria-label="On" />}
                <Keys keys={command.keys?.slice(0, 1)} />
              </Command.Item>
            ))}
        </Command.List>
      </Command>
    </Modal>
  );
}
