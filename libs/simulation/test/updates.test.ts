import { describe, expect, it } from 'vitest';
import { HOUR, MINUTE, setupWorld } from './setup.ts';

const message = (update_id, id) => ({ update_id, message: { chat: { id } } });
const range = (count, from = 1) => Array.from({ length: count }, (_, index) => from + index);

async function setupUpdates(respond = (_update) => ({}), options = {}) {
  const posts = [];
  const handler = {
    listening: true,
    isListening: () => handler.listening,
    take({ body, headers }) {
      const update = JSON.parse(body);
      const response = respond(update);
      const flagged = 'x-floodgate-possible-duplicate' in headers;
      posts.push({ id: update.update_id, flagged, status: response.status ?? 200 });
      return response;
    },
  };
  const settings = { url: 'http://bot.test', concurrency: 10, timeoutMs: MINUTE, spinnerMs: 3000 };
  const bots = [{ webhookSecret: 's', handler: settings }];
  const setup = await setupWorld({ bots, handler, ...options });
  const { world } = setup;
  const offer = (update) => (engine) =>
    new Promise((done, fail) =>
      engine.updates.routes[0].intake.accept(JSON.stringify(update), (error) =>
        error ? fail(error) : done(),
      ),
    );
  return {
    ...setup,
    handler,
    posts,
    offer,
    taken: () => posts.filter(({ status }) => status === 200).map(({ id }) => id),
    letters: async () =>
      (await world.call((engine) => engine.deadLetters.list({}, 100))).dead_letters,
    /** As Telegram does: one after another, each until it is acknowledged. */
    async post(...updates) {
      for (const update of updates) {
        while (
          !(await world.call(offer(update)).then(
            () => true,
            () => false,
          ))
        ) {
          if (world.replicas.length === 0) await world.run(world.startReplica().started);
          await world.advance(100);
        }
      }
    },
  };
}

describe('updates', () => {
  it.each(range(5))(
    'are stored once when ten replicas get them together: seed %i',
    async (seed) => {
      const { world, offer } = await setupUpdates(undefined, { replicas: 10, seed });
      const stored = [];
      world.broker.onStored.add(({ topic }, records) => {
        if (topic === world.topics.updates)
          stored.push(...records.map(({ value }) => JSON.parse(value).update_id));
      });
      const answers = [];
      for (const id of range(700)) {
        for (const _ of range(3)) answers.push(world.ask(offer(message(id, id))));
        await world.advance(0.3);
      }
      await world.run(Promise.all(answers));
      expect(stored.toSorted((a, b) => a - b)).toEqual(range(700));
    },
  );

  it('wait for a slow replica that has claimed them, but only a moment for a dead one', async () => {
    const { world, offer } = await setupUpdates(undefined, { replicas: 2 });
    const [first, second] = world.replicas;
    world.broker.network.roundTripMs = 20_000;
    first.ask(offer(message(1, 7))).catch(() => undefined);
    await world.advance(10);
    world.broker.network.roundTripMs = 4;
    let answered = false;
    void second.ask(offer(message(1, 7))).then(() => (answered = true));
    await world.advance(2000);
    expect(answered).toBe(false);
    first.process.kill();
    await world.advance(250);
    expect(answered).toBe(true);
  });

  it.each([{ replicas: 2 }, { alone: true }])(
    'survive a crash at any step: %o',
    async (options) => {
      const respond = ({ update_id }) => ({
        json: { method: 'sendMessage', chat_id: 7, text: `${update_id}` },
      });
      let repeats = 0;
      for (const steps of range(60, 0)) {
        const { world, post, posts, textsIn } = await setupUpdates(respond, {
          ...options,
          seed: steps,
        });
        const { process } = world.replicas[0];
        process.lightFuse(steps, () => process.kill());
        await post(...range(3).map((id) => message(id, 7)));
        await world.advance(1000);
        if (world.replicas.length === 0) world.startReplica();
        await world.advance(20_000);
        const ids = posts.map(({ id }) => id);
        expect([...new Set(ids)]).toEqual([1, 2, 3]);
        expect(ids).toEqual(ids.toSorted());
        const again = posts.filter(({ id }, index) => ids.indexOf(id) < index);
        expect(again.filter(({ flagged }) => !flagged)).toEqual([]);
        expect(textsIn(7)).toEqual([...new Set(textsIn(7))]);
        expect(textsIn(7).length).toBeGreaterThanOrEqual(3 - again.length);
        repeats += again.length;
      }
      expect(repeats).toBeGreaterThan(0);
    },
  );

  it.each([500, 503, 'refusal'])(
    'outlast a handler that gives %s for 20 minutes',
    async (fault) => {
      let status = fault;
      const { world, handler, post, taken, letters } = await setupUpdates(() => ({ status }));
      handler.listening = fault !== 'refusal';
      await post(...range(60).map((id) => message(id, 1 + (id % 20))));
      await world.advance(20 * MINUTE);
      [status, handler.listening] = [200, true];
      await world.until(() => taken().length === 60, 35_000);
      expect(taken().filter((id) => id % 20 === 0)).toEqual([20, 40, 60]);
      expect(await letters()).toEqual([]);
    },
  );

  it('are not repeated when a deploy meets a slow handler', async () => {
    const { world, post, posts } = await setupUpdates(() => ({ delayMs: 50_000 }), { replicas: 2 });
    await post(...range(8).map((id) => message(id, id)));
    await world.until(() => posts.length === 8);
    await world.run(Promise.all(world.replicas.map((old) => (world.startReplica(), old.stop()))));
    await world.advance(2 * MINUTE);
    expect(posts).toHaveLength(8);
  });

  it('end as a dead letter when one always hangs, and when a query fails after it expired', async () => {
    const respond = ({ update_id: id }) =>
      [{ delayMs: Infinity, status: 0 }, {}, { status: 500 }][id];
    const { world, handler, post, taken, letters } = await setupUpdates(respond);
    handler.listening = false;
    await post(message(0, 7), message(1, 7), { update_id: 2, inline_query: { from: { id: 7 } } });
    await world.advance(3 * MINUTE);
    handler.listening = true;
    await world.until(() => taken().length > 0, HOUR);
    expect(await letters()).toMatchObject([
      { id: 'update:0', attempts: 10 },
      { id: 'update:2', attempts: 1 },
    ]);
  });

  it("are erased with their person, whether parked or dead, and others' go on", async () => {
    const person = 7_123_456_789;
    let status = 500;
    const respond = ({ update_id }) => ({ status: update_id === 1 ? 400 : status });
    const { world, post, posts, taken, letters } = await setupUpdates(respond);
    const held = (text) => world.store.rows().filter((row) => row.includes(text));
    await post(message(1, person));
    await world.advance(HOUR);
    await post(message(2, person), message(3, person), message(4, 8));
    await world.advance(5000);
    expect([await letters(), held(`parked:normal:${person}`)]).toMatchObject([[{}], { length: 2 }]);

    const summary = await world.call((engine) => engine.erase({ chat_id: person }));
    expect([summary.dead_letters, await letters(), held(person)]).toEqual([1, [], []]);
    [status, posts.length] = [200, 0];
    await world.advance(5 * MINUTE);
    expect([taken(), held(person)]).toEqual([[4], []]);
  });

  it('leave nothing in the store but an expiring bit each', async () => {
    const { world, post, posts } = await setupUpdates(undefined, { alone: true });
    const rows = () => JSON.stringify(world.store.rows()).match(/update:\d+/g) ?? [];
    await post(...range(20).map((id) => message(id, id)));
    await world.advance(1.1 * HOUR);
    await post(message(1, 1));
    await world.advance(MINUTE);
    expect([posts.length, rows()]).toEqual([20, []]);
  });
});
