import '@fontsource-variable/inter/wght.css';
import './theme.css';
import { createRoot } from 'react-dom/client';
import { App } from './App.tsx';
import { runCommand } from './state/commands.ts';
import { followShell } from './state/shell.ts';
import { followOpenTrace } from './state/trace.ts';

followOpenTrace();
followShell(runCommand);
createRoot(document.getElementById('root') as HTMLElement).render(<App />);
