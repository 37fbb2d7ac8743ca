import { create } from 'zustand';

export type Tab = 'details' | 'problems';

export const usePanels = create<{ tab: Tab }>(() => ({ tab: 'details' }));
