/** The context of a task that is no subtask. */
export const NO_CONTEXT = 0xffffffff;

export const MAX_CONTEXT = 0xffff;

/** Numbers the keys of one device's tasks from 0, so that columns can be indexed by them. */
export class TaskKeys {
  private readonly tasks = new Map<number, number>();
  private readonly subtasks = new Map<number, number>();

  /** On a V6 chip the log has no streams, and a task id has 32 bits that tell it from all others. */
  constructor(private readonly isV6: boolean) {}

  of(stream: number, batch: number, task: number, context: number): number {
    const whole = this.number(this.tasks, this.isV6 ? task : (batch * 2 ** 16 + stream) * 2 ** 16 + task);
    return context === NO_CONTEXT ? whole : this.number(this.subtasks, whole * (MAX_CONTEXT + 1) + context);
  }

  private number(known: Map<number, number>, key: number): number {
    const number = known.get(key) ?? this.tasks.size + this.subtasks.size;
    known.set(key, number);
    return number;
  }
}
