import type { LucideIcon } from 'lucide-react';
import { COMMANDS, type CommandId, isChecked } from '../../electron/protocol/commands.ts';
import { runCommand } from '../state/commands.ts';
import { describeKey } from '../state/keyboard.ts';
import { useShell } from '../state/shell.ts';
import { IconButton } from './IconButton.tsx';

export function CommandButton({ id, icon, disabled }: { id: CommandId; icon: LucideIcon; disabled?: boolean }) {
  const command = COMMANDS[id];
  const isPressed = useShell((state) => command.toggle && isChecked(command, state.settings));
  const key = command.keys?.[0];
  return (
    <IconButton
      icon={icon}
      label={command.label.replace('…', '')}
      shortcut={key && describeKey(key)}
      aria-pressed={isPressed}
      disabled={disabled}
      onClick={() => runCommand(id)}
    />
  );
}
