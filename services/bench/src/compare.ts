import { Rig } from './rig.ts';

/** Keyed by column title. */
export type Figures = Record<string, number>;

export interface Contender {
  name: string;
  /** Ratios are to the best `peer`. A `floor` stores nothing and promises nothing. */
  kind: 'floodgate' | 'peer' | 'floor';
  run(rig: Rig): Promise<Figures>;
}

export interface BenchOptions {
  rounds: number;
  scale: number;
  /** Picks contenders by name. */
  only: RegExp;
}

export type Scenario = (options: BenchOptions) => Promise<void>;

/** Which way is better, for each column that gets a ratio. */
export type Ratios = Record<string, 'more' | 'less'>;

export const percentile = (values: number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? NaN;

const format = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

export function printTable(title: string, rows: Record<string, Figures>): void {
  const columns = [...new Set(Object.values(rows).flatMap(Object.keys))];
  const cells = Object.entries(rows).map(([name, figures]) => [
    name,
    ...columns.map((column) => (column in figures ? format.format(figures[column] ?? NaN) : '')),
  ]);
  const lines = [['', ...columns], ...cells];
  const widths = ['', ...columns].map((_, at) =>
    Math.max(...lines.map((line) => line[at]!.length)),
  );
  console.log(`\n${title}\n`);
  for (const line of lines) {
    console.log(line.map((cell, at) => cell[at ? 'padStart' : 'padEnd'](widths[at]!)).join('   '));
  }
}

function medians(runs: Figures[]): Figures {
  const median = (column: string) =>
    percentile(
      runs.map((run) => run[column] ?? NaN),
      0.5,
    );
  return Object.fromEntries(Object.keys(runs[0] ?? {}).map((column) => [column, median(column)]));
}

/** Runs the contenders in turn, round after round, and prints medians and ratios. */
export async function compare(
  title: string,
  all: Contender[],
  { rounds, scale, only }: BenchOptions,
  ratios: Ratios = {},
): Promise<void> {
  const entries = all
    .filter(({ name }) => only.test(name))
    .map((contender) => ({ ...contender, runs: [] as Figures[] }));
  for (let round = 1; round <= rounds; round++) {
    for (const { name, run, runs } of entries) {
      runs.push(await Rig.use(scale, run));
      console.error(
        `  ${name}, round ${round}: ${Object.values(runs.at(-1)!).map(format.format).join('  ')}`,
      );
    }
  }
  const results = entries.map((entry) => ({ ...entry, figures: medians(entry.runs) }));
  for (const [column, better] of Object.entries(ratios)) {
    const peers = results.flatMap(({ kind, figures }) => (kind === 'peer' ? figures[column]! : []));
    for (const { kind, figures } of peers.length > 0 ? results : []) {
      if (kind !== 'floodgate') continue;
      const own = figures[column]!;
      figures[`× best peer (${column})`] =
        better === 'more' ? own / Math.max(...peers) : Math.min(...peers) / own;
    }
  }
  printTable(title, Object.fromEntries(results.map(({ name, figures }) => [name, figures])));
}
