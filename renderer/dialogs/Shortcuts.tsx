import { X } from 'lucide-react';
import { COMMANDS, type Command, MENUS } from '../../electron/protocol/commands.ts';
import { IconButton } from '../components/IconButton.tsx';
import { showDialog } from '../state/panels.ts';
import { IS_SERVED, useShell } from '../state/shell.ts';
import { Keys, Modal } from './Modal.tsx';

export function Shortcuts() {
  const dragPans = useShell((state) => state.settings.dragPans);
  const [panDrag, selectDrag] = dragPans ? ['Drag', 'Shift+Drag'] : ['Shift+Drag', 'Drag'];
  const timeline: Command[] = [
    { label: 'Zoom at the pointer', keys: ['W', 'S', 'CmdOrCtrl+Wheel', 'Pinch'] },
    { label: 'Pan', keys: ['A', 'D', panDrag, 'Shift+Wheel'] },
    { label: 'Select a range across tracks', keys: [selectDrag] },
    { label: 'Select and fit a slice', keys: ['Double-click'] },
  ];
  const sections = Object.entries(MENUS).map(([menu, groups]): [string, Command[]] => [
    menu,
    groups
      .flat()
      .map((id) => COMMANDS[id])
      .filter(({ keys, isLocal }) => keys && !(isLocal && IS_SERVED)),
  ]);
  return (
    <Modal title="Keyboard shortcuts" className="shortcuts">
      <header>
        <h2>Keyboard shortcuts</h2>
        <IconButton icon={X} label="Close" onClick={() => showDialog()} />
      </header>
      <div>
        {[['Timeline', timeline] as const, ...sections].map(([title, commands]) => (
          <section key={title}>
            <h3>{title}</h3>
            {commands.map(({ label, keys }) => (
              <p key={label}>
                <span className="ellipsis">{label.replace('…', '')}</span>
                <Keys keys={keys} />
              </p>
            ))}
          </section>
        ))}
      </div>
    </Modal>
  );
}
