// The browser's own things. Named here, its globals let the linter refuse any other name that is not defined.

export const { document, getComputedStyle, history, scrollTo } = globalThis;
export const pageAddress = () => new URLSearchParams(location.hash.slice(1));

/** Gives a function that starts a piece of work, and abandons the one that it started before. */
export function oneAtATime(failed = () => {}) {
  let latest = null;
  return async (work = () => {}) => {
    latest?.abort();
    const { signal } = (latest = new AbortController());
    try {
      await work(signal);
    } catch (error) {
      if (!signal.aborted) failed(error);
    }
  };
}
