import { checkOneBudget } from '@floodgate/promises';
import { expect, it } from 'vitest';
import { evidenceOf } from '../src/index.ts';
import { chats, say, setupWorld } from './setup.ts';

it('a replica that freezes at any step spends no slot that has long passed', async () => {
  for (const steps of chats(40, 0)) {
    const { world, telegram, submit } = await setupWorld({ replicas: 2, seed: steps });
    await submit(chats(300).map((chat) => say(chat, `m${chat}`)));
    await world.advance(1000);
    const { process } = world.replicas[0];
    process.lightFuse(steps, () => process.stall(2000));
    await world.advance(15_000);
    expect(checkOneBudget(evidenceOf(world, []))).toEqual([]);
    expect(telegram.stats()).toMatchObject({ delivered: 300, duplicates: 0 });
  }
});

it('a store that is always slow still lets an album through, though it is parked meanwhile', async () => {
  const { world, submit, receipt } = await setupWorld();
  world.store.network.roundTripMs = 1500;
  const media = chats(10).map((id) => ({ type: 'photo', media: `https://cdn.test/${id}.jpg` }));
  await submit({ id: 'late', chat_id: 7, method: 'sendMediaGroup', params: { media } });
  expect(await receipt('late', 120_000)).toMatchObject({ status: 'sent', attempts: 1 });
});
