import { availableParallelism, cpus } from 'node:os';
import { Argument, Command } from 'commander';
import type { BenchOptions, Scenario } from './compare.ts';
import { stopKafka } from './rig.ts';
import { accept } from './scenarios/accept.ts';
import { bots } from './scenarios/bots.ts';
import { campaign, control } from './scenarios/campaign.ts';
import { cluster } from './scenarios/cluster.ts';
import { browse } from './scenarios/console.ts';
import { gateway } from './scenarios/gateway.ts';
import { features } from './scenarios/features.ts';
import { imports } from './scenarios/imports.ts';
import { limits } from './scenarios/limits.ts';
import { paid } from './scenarios/paid.ts';
import { broadcast, messages } from './scenarios/throughput.ts';
import { updates, webhook } from './scenarios/updates.ts';

const SCENARIOS: Record<string, Scenario> = {
  broadcast,
  messages,
  accept,
  imports,
  features,
  paid,
  limits,
  cluster,
  campaign,
  control,
  updates,
  webhook,
  gateway,
  console: browse,
  bots,
};

const names = Object.keys(SCENARIOS);
const program = new Command('npm run bench --')
  .addArgument(new Argument('[scenarios...]', 'all, if none is named').choices(names))
  .option('--rounds <count>', 'how often each contender runs', Number, 3)
  .option('--scale <factor>', 'multiplies the size of the work', Number, 1)
  .option('--only <pattern>', 'contenders by name', (text) => new RegExp(text, 'i'), /./)
  .parse();

console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}`);
try {
  for (const name of program.args.length > 0 ? program.args : names) {
    await SCENARIOS[name]?.(program.opts<BenchOptions>());
  }
} finally {
  await stopKafka();
}
