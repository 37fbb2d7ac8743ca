import '@fontsource-variable/inter/wght.css';
import './theme.css';
import { createRoot } from 'react-dom/client';
import { App } from './App.tsx';
import { onWorked } from './state/analysis.ts';
import { runCommand } from './state/commands.ts';
import { listenToKeys } from './state/keyboard.ts';
import { adoptMarkers, keepNotes, saveNotes } from './state/notes.ts';
import { onSearchChanged } from './state/search.ts';
import { followShell, useShell } from './state/shell.ts';
import { followOpenTrace } from './state/trace.ts';
import { warmUp } from './timeline/surface/warm-up.ts';

keepNotes();
followOpenTrace({ searchChanged: onSearchChanged, worked: onWorked }, saveNotes);
followShell({ run: runCommand, markersChanged: adoptMarkers });
useShell.subscribe(({ task, trace }) => task && !trace && warmUp());
listenToKeys();
createRoot(document.getElementById('root') as HTMLElement).render(<App />);
