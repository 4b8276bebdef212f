import { describe, expect, it } from 'vitest';
import { setupCampaign } from './campaigns/setup.ts';
import { chats, HOUR, say } from './setup.ts';

const params = { text: 'Hi {{ name }}' };
const recipients = chats(40).map((chat_id) => ({ chat_id, name: `Person ${chat_id}` }));
const [FIRST, LAST] = [1000, 1039];

async function setup() {
  const base = await setupCampaign();
  const erase = (chat_id) => base.world.call((engine) => engine.erase({ chat_id }));
  return { ...base, erase };
}

describe('erasure beside a running broadcast', () => {
  it('sends no further message to someone erased during a call', async () => {
    const { telegram, start, delivered, erase, ended, textsIn } = await setup();
    telegram.addFault({ effect: { kind: 'late', delayMs: 3000 } });
    const messages = [{ params: { text: 'one' } }, { params: { text: 'two' } }];
    await start({ recipients: [7], messages });
    await delivered(1);
    await erase(7);
    expect((await ended()).counts).toMatchObject({ cancelled: 1 });
    expect(textsIn(7)).toEqual(['one']);
  });

  it("writes the person's row to no topic afterwards", async () => {
    const { world, start, delivered, erase, ended } = await setup();
    await start({ recipients, params, rate: 2 });
    await delivered(2);
    await erase(LAST);
    expect((await ended()).counts).toMatchObject({ sent: 39, cancelled: 1 });
    const written = JSON.stringify([...world.broker.topics.values()]);
    expect(written).toContain(`Person ${LAST - 1}`);
    expect(written).not.toContain(`Person ${LAST}`);
  });

  it('lets no retry reach them', async () => {
    const { telegram, start, until, erase, act, ended, textsIn } = await setup();
    const effect = { kind: 'error', status: 400, description: 'Bad Request: TOPIC_CLOSED' };
    telegram.addFault({ match: { chatId: FIRST }, effect });
    await start({ recipients, params, rate: 2 });
    await until(({ counts }) => counts.failed === 1);
    await erase(FIRST);
    await act('retry');
    expect((await ended()).counts).toMatchObject({ sent: 39, cancelled: 1 });
    expect(textsIn(FIRST)).toEqual([]);
  });

  it('lets no later edit reach them', async () => {
    const { start, delivered, erase, act, corrected, shownIn } = await setup();
    await start({ recipients, params, rate: 2 });
    await delivered(2);
    await act('edit', { params: { text: 'Second' } });
    await corrected();
    await erase(FIRST);
    await act('edit', { params: { text: 'Third' } });
    await corrected();
    expect([shownIn(FIRST), shownIn(FIRST + 1)]).toEqual([['Second'], ['Third']]);
  });
});

describe('erasure while the log is down', () => {
  it("publishes a cancelled message's receipt when it is repeated", async () => {
    const { world, submit, inMs, erase } = await setup();
    await submit(say(7, 'later', { send_at: inMs(HOUR) }));
    world.broker.network.down = true;
    await expect(erase(7)).rejects.toMatchObject({ name: 'UnavailableError' });
    world.broker.network.down = false;
    expect(await erase(7)).toMatchObject({ messages: 1, unsent_messages: 1 });
    expect(world.receipts).toMatchObject([{ id: 'later', status: 'cancelled', chat_id: null }]);
  });
});

it('erases a rejected command in which the id follows a tab', async () => {
  const { world, erase } = await setup();
  const letters = async () =>
    (await world.call((engine) => engine.deadLetters.list({}, 10))).dead_letters;
  world.produce('1', '{"chat_id":\t7000000001');
  await world.advance(1000);
  expect(await letters()).toHaveLength(1);
  await erase(7_000_000_001);
  expect(await letters()).toEqual([]);
});
