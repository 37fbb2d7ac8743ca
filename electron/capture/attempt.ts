/** Nothing if it fails: a file or a process can go, or be another user's, between a listing and a look. */
export function attempt<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
