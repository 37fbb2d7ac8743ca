import type { Classification } from '../dialects/dialect.ts';
import { Label, type Trace } from '../model/trace.ts';
import { append, remember } from './remember.ts';

/** The labels of one trace, which all its sources share. */
export class Labels {
  private readonly byKind = new Map<string, Map<string, Map<string, Label>>>();

  constructor(private readonly trace: Trace) {}

  /** Each `kind` must always come with the same classifier. */
  find(
    kind: string,
    category: string,
    name: string,
    classify: (category: string, name: string) => Classification,
  ): Label {
    const byCategory = remember(this.byKind, kind, () => new Map<string, Map<string, Label>>());
    const byName = remember(byCategory, category, () => new Map<string, Label>());
    return remember(byName, name, () => {
      const { role, level = 0, isRedundant = false } = classify(category, name);
      return append(this.trace.labels, (id) => new Label(id, category, name, role, level, isRedundant));
    });
  }
}
