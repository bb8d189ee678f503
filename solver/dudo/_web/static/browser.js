// The globals that only a browser has. Named here, they let the linter refuse any other name that is not defined.

export const { document, getComputedStyle, history, scrollTo } = globalThis;
