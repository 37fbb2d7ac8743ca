import { Insights } from '../analysis/insights.ts';
import { Job } from '../query/job.ts';
import { tableOf } from './traces.ts';

export const assess = ({ queries, overview }, selection) => queries.assess(selection ?? overview.bounds);
export const rowsOf = (trace, name, more) => tableOf(trace, { kind: 'analysis', name, ...more }, 0);
export const stacksOf = async ({ queries, overview }, of, selection = overview.bounds) => {
  const { nodes } = await queries.flameGraph({ of, selection, direction: 'top-down', focus: [] });
  const pathOf = (node) => (node ? [...pathOf(nodes[node.parent]), node] : []);
  return new Map(
    nodes.map((node) => [
      pathOf(node)
        .map(({ name }) => name)
        .join('/'),
      { ns: node.widthNs, path: pathOf(node).map(({ nameId }) => nameId) },
    ]),
  );
};
export const microseconds = (stacks) => Object.fromEntries(Array.from(stacks, ([path, { ns }]) => [path, ns / 1000]));

/** The names that a figure leads to, the largest first. */
export async function behind(trace, evidence) {
  const { slice } = await trace.queries.highlight(evidence);
  const names = (await tableOf(trace, { kind: 'slices', of: 'matches' }, 2)).map(({ Name }) => Name);
  return [trace.loaded.trace.labelOf(slice).name, names];
}

/** A declared analysis as the report has it: its rows by their keys, and its sentences. */
export const listed = ({ queries, overview }, name, selection = overview.bounds) => queries.listing(name, selection);

export const profileFor = async ({ loaded }, steps) => (await new Insights(loaded).profile(new Job(), steps)).profile;
