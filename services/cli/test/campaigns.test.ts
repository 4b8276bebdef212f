import { describe, expect, it } from 'vitest';
import { chats, TOKEN } from '../../server/test/harness.ts';
import { setupCli } from './run-cli.ts';

describe('a campaign from the command line, with no server', () => {
  it('goes through two bots, and is retried, edited, reported and recalled', async () => {
    const { run, file, telegram } = await setupCli();
    const bots = { shop: { token: TOKEN }, club: { token: '2:other' } };
    const env = {
      TELEGRAM_BOT_TOKEN: '',
      FLOODGATE_RATE: '',
      FLOODGATE_CONFIG: file('config.yml', JSON.stringify({ bots })),
    };
    const rows = chats(6).map((chat, index) => `${chat},${index % 2 ? 'shop' : 'club'}`);
    const list = file('list.csv', ['chat_id,bot', ...rows].join('\n'));
    const control = (...args) => run(['broadcasts', ...args, 'list.csv'], env);
    const shown = () => chats(6).flatMap((chat) => telegram.messagesIn(chat));
    telegram.addFault({ effect: { kind: 'error', status: 400, description: 'CHAT_RESTRICTED' } });

    const content = ['--text', 'Sael', '--button', 'Go=https://example.com'];
    expect(await run(['broadcast', list, ...content, '--rate', '20'], env)).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('1 failed: CHAT_RESTRICTED'),
    });
    expect((await control('retry')).code).toBe(0);
    expect((await control('edit', '--text', 'Sale')).stdout).toContain('done for 6 recipients');
    expect(shown()).toMatchObject(Array(6).fill({ text: 'Sale', params: { reply_markup: {} } }));
    expect((await control('report')).stdout.match(/,sent,.*,edited,/g)).toHaveLength(6);
    expect((await control('recall')).code).toBe(0);
    expect(shown()).toEqual([]);
  });

  it('is rehearsed with its bots and its Stars', async () => {
    const { run, file, telegram } = await setupCli();
    const rows = chats(6).map((chat, index) => `${chat},${['shop', 'Club', 'club'][index % 3]}`);
    const list = file('list.csv', ['chat_id,bot', ...rows].join('\n'));
    const { stdout } = await run(
      ['broadcast', list, '--text', 'hi', '--max-stars', '1', '--sandbox', '--json'],
      { TELEGRAM_BOT_TOKEN: '' },
    );
    expect(JSON.parse(stdout)).toMatchObject({
      counts: { sent: 6 },
      stars: 0.6,
      bots: [
        { bot: 'shop', total: 2 },
        { bot: 'Club', total: 4 },
      ],
    });
    expect(telegram.calls).toEqual([]);
  });

  it('says when nothing will send it, and claims no loss that did not happen', async () => {
    const { run, json, list } = await setupCli();
    await run(['broadcast', list(3), '--text', 'hi', '--no-wait']);
    expect((await run(['broadcasts', 'resume', 'list.txt'])).stderr).toContain(
      'No server is running',
    );
    expect((await json(['recover'])).error).toContain('Nothing needs doing');
    expect((await json(['send'])).error).toContain("missing required argument 'chat'");
  });

  it('needs a time zone for quiet hours, and consent for Stars', async () => {
    const { run, list } = await setupCli();
    const attempt = (...args) => run(['broadcast', list(50), '--text', 'hi', '--dry-run', ...args]);
    expect((await attempt('--quiet-hours', '22:00-08:00')).stderr).toContain('--time-zone');
    expect((await attempt('--max-stars', '3')).stderr).toContain('allow_paid');
  });
});

it.each([
  [['broadcasts', 'edit', 'news', '--text', 'new', '--message', '1.5'], /whole number/],
  [['broadcast', 'list.csv', '--text', 'hi', '--rate', 'Infinity'], /number above 0/],
])('refuses %j', async (args, remedy) => {
  const { run } = await setupCli();
  expect(await run(args)).toMatchObject({ code: 1, stderr: expect.stringMatching(remedy) });
});
