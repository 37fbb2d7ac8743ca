// Joins one device's host tasks and device tasks on stream, batch, task and context.
import { Int32Column, NONE } from '../../model/columns.ts';
import type { DeviceTasks } from './device-tasks.ts';
import type { Grouped } from './group.ts';
import { isV6 } from './metadata.ts';
import { NO_CONTEXT, TaskKeys } from './task-keys.ts';

const SEVERAL = -1;

export interface Joined {
  /** The host task, or NONE. */
  task: number;
  /** The row of the device task, or NONE. */
  row: number;
  /** How often the key ran before, as a graph's tasks do. */
  repeat: number;
  /** Whether its subtasks are in the log too, and are the work. */
  isParent: boolean;
}

/** Gives what ran in time order, and then the host tasks that did not. */
export function* join(grouped: Grouped, hostTasks: Int32Array, ran?: DeviceTasks): Generator<Joined> {
  const { tasks, tracks } = grouped;
  const keys = new TaskKeys(isV6(grouped.metadata));
  /** For each key its host task counted from 1, or SEVERAL. */
  const owners = new Int32Column();
  const hostKeys = hostTasks.map((task) => {
    const track = tasks.track(task);
    const key = keys.of(tracks.stream(track), tracks.batch(track), tracks.task(track), tasks.context(task));
    owners.set(key, owners.get(key) ? SEVERAL : task + 1);
    return key;
  });

  const runs = new Int32Column();
  if (ran) {
    const keyOf = (row: number, context: number) => keys.of(ran.stream(row), ran.batch(row), ran.task(row), context);
    const parents = new Int32Column();
    for (const row of ran.starts) if (ran.context(row) !== NO_CONTEXT) parents.set(keyOf(row, NO_CONTEXT), 1);
    for (const row of ran.starts) {
      const key = keyOf(row, ran.context(row));
      const repeat = runs.exchange(key, runs.get(key) + 1);
      yield { task: owners.get(key) > 0 ? owners.get(key) - 1 : NONE, row, repeat, isParent: parents.get(key) === 1 };
    }
  }
  for (const [at, key] of hostKeys.entries()) {
    const task = hostTasks[at] ?? 0;
    if (tasks.isPlaceholder(task)) continue;
    if (!runs.get(key)) yield { task, row: NONE, repeat: 0, isParent: false };
    else if (owners.get(key) === SEVERAL) grouped.host.taskTrack.report('ambiguous-task', tasks.track(task));
  }
}
