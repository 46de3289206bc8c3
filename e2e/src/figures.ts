// How the benchmarks take and print their figures.

export function quantile(numbers: number[], part: number): number {
  return numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length * part)] ?? Number.NaN;
}

export const median = (numbers: number[]) => quantile(numbers, 0.5);

export const shown = (number: number) => (Number.isNaN(number) ? "–" : String(Number(number.toPrecision(3))));
export const row = (...cells: string[]) => console.log(`| ${cells.join(" | ")} |`);

const CALLS = 600;

/** Takes turns among the kinds of work, so that all meet the same noise. */
export async function medians(kinds: ((n: number) => unknown)[]): Promise<number[]> {
  const times = kinds.map((): number[] => []);
  for (let n = 0; n < CALLS * kinds.length; n++) {
    const start = performance.now();
    await kinds[n % kinds.length]?.(n);
    times[n % kinds.length]?.push(performance.now() - start);
  }
  return times.map(median);
}

export function timed(work: () => unknown): number {
  const start = performance.now();
  work();
  return performance.now() - start;
}
