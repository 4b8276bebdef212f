import { compare, type Contender, type Scenario } from '../compare.ts';
import { peopleCsv, peopleXlsx } from '../people.ts';
import { type Backend, BACKENDS } from '../rig.ts';
import { deploy } from '../senders/floodgate.ts';
import { LIFTED, Telegram } from '../telegram.ts';
import { seconds } from '../timed.ts';
import { peakMegabytes } from '../usage.ts';

const FORMATS = { CSV: peopleCsv, XLSX: peopleXlsx };

const importing = (backend: Backend, size: number): Contender => ({
  name: `${backend}, ${size.toLocaleString('en')}`,
  kind: 'floodgate',
  async run(rig) {
    const count = rig.scaled(size);
    const { url: apiRoot } = await Telegram.start(rig, LIFTED);
    const { client, pid = 0 } = await (await deploy(rig, backend, { apiRoot, bots: [1] })).serve();
    const figures: Record<string, number> = {};
    for (const [format, make] of Object.entries(FORMATS)) {
      const file = make(count);
      figures[`${format}, s`] = await seconds(async () => {
        const { total: taken } = await client.audiences.upload(file);
        if (taken !== count) throw new Error(`${taken} of ${count} rows were imported`);
      });
    }
    return { ...figures, 'peak MB': peakMegabytes([pid]) };
  },
});

export const imports: Scenario = (options) =>
  compare(
    'Importing rows of three columns',
    BACKENDS.flatMap((backend) => [100_000, 1_000_000].map((size) => importing(backend, size))),
    options,
  );
