import { Role } from '../../protocol/roles.ts';
import type { Roles } from './dialect.ts';

/** The category of a step that an importer knows by more than its name. The name ends in "#" and the step's number. */
export const STEP_CATEGORY = 'step_marker';

export const markedSteps: Roles = {
  classify: (category, name) => (category === STEP_CATEGORY && /#\d+$/.test(name) ? { role: Role.Step } : undefined),
};
