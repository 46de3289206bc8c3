// How the benchmarks print their figures.

export function median(numbers: number[]): number {
  return numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)] ?? Number.NaN;
}

export const shown = (number: number) => (Number.isNaN(number) ? "–" : String(Number(number.toPrecision(3))));
export const row = (...cells: string[]) => console.log(`| ${cells.join(" | ")} |`);
