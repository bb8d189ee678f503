// Lists of numbers, and how a number is written.

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
export const largest = (numbers) => numbers.reduce((most, number) => Math.max(most, number), -Infinity);
export const upTo = (count, first = 0) => Array.from({ length: count }, (_, index) => first + index);
export const randomSeed = () => crypto.getRandomValues(new Uint32Array(1))[0];

/** Weights as chances, or null if they are all zero. */
export function normalised(weights) {
  const total = sum(weights);
  return total ? weights.map((weight) => weight / total) : null;
}

export const countOf = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;
export const diceCount = (count) => countOf(count, "die", "dice");
export const signed = (value) => (value <= -0.0005 ? "−" : "+") + Math.abs(value).toFixed(3);

export function percent(share) {
  if (share > 1e-9 && share < 0.005) return "<1%";
  if (share >= 0.995 && share < 0.99999) return ">99%";
  return `${Math.round(share * 100)}%`;
}
