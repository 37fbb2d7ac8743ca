import { Apis } from './apis.ts';
import type { Capture } from './capture.ts';
import { HostTasks } from './host-tasks.ts';
import { TaskTracks } from './task-tracks.ts';
import { Tree } from './tree.ts';

/** A capture whose host records have been put in order and in relation. */
export interface Grouped extends Capture {
  apis: Apis;
  tree: Tree;
  tracks: TaskTracks;
  tasks: HostTasks;
}

/** It yields between its stages. */
export function* group(capture: Capture): Generator<number, Grouped> {
  const apis = new Apis(capture);
  yield 0.2;
  const tree = new Tree(capture, apis);
  yield 0.3;
  const tracks = new TaskTracks(capture);
  return { ...capture, apis, tree, tracks, tasks: new HostTasks(capture, apis, tree, tracks) };
}
