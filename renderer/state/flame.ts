import { create } from 'zustand';
import type { FlameRequest } from '../../electron/protocol/analysis.ts';
import { isSameTrace, onSessionChange } from './trace.ts';

export type FlameLook = Pick<FlameRequest, 'of' | 'direction' | 'focus' | 'showsBoilerplate'>;

export const useFlame = create<FlameLook>(() => ({ direction: 'top-down', focus: [] }));

onSessionChange(
  (session, before) => isSameTrace(session, before) || useFlame.setState(useFlame.getInitialState(), true),
);
