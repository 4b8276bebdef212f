import type { Params, ReportQuery } from '@floodgate/contracts';
import { type Command, InvalidArgumentError } from 'commander';
import { describeBroadcast } from '../broadcast/describe.ts';
import { mend, type MendOptions } from '../broadcast/mend.ts';
import { readPositive } from '../broadcast/pacing-options.ts';
import { addButton, buttonsOf, type ContentOptions, readParams } from '../content-options.ts';
import { type CommonOptions, inSession, operate, withCommonOptions } from '../operate.ts';
import { printStream, table } from '../output.ts';

function readPosition(value: string): number {
  if (/^[1-9]\d?$/.test(value)) return Number(value);
  throw new InvalidArgumentError('Write a whole number, from 1.');
}

function addMending(group: Command): void {
  const add = (name: string, description: string): Command =>
    withCommonOptions(group.command(`${name} <id>`))
      .description(description)
      .option('--no-wait', 'start it, and do not follow it to its end');
  add('edit', 'change the wording or buttons, for those who have got it too')
    .option('--text <text>', 'the new text or caption')
    .option('--parse-mode <mode>', 'HTML, MarkdownV2 or Markdown')
    .option('--button <label=url>', 'replaces the buttons; may be repeated', addButton)
    .option('--params <json>', "more of Telegram's own parameters; null removes one", readParams)
    .option('--message <number>', 'which one, from 1, if each recipient gets several', readPosition)
    .action((id: string, options: MendOptions & ContentOptions & { message?: number }) => {
      const { text, parseMode, button, message, bot } = options;
      const params: Params = {
        text,
        parse_mode: parseMode,
        reply_markup: buttonsOf(button),
        ...options.params,
      };
      const before = Array.from({ length: (message ?? 1) - 1 }, () => ({}));
      const changes = message ? { messages: [...before, { params }] } : { params };
      return mend('edit', options, (broadcasts) => broadcasts.edit(id, changes, bot));
    });
  const others = [
    ['recall', 'stop it, and delete what was sent'],
    ['retry', 'send again to those who failed'],
  ] as const;
  for (const [name, description] of others) {
    add(name, description).action((id: string, options: MendOptions) =>
      mend(name, options, (broadcasts) => broadcasts[name](id, options.bot)),
    );
  }
}

function addReport(group: Command): void {
  withCommonOptions(group.command('report <id>'))
    .description('one row per recipient: CSV, or NDJSON with --json')
    .option('--status <status>', 'only those with this status')
    .action((id: string, { bot, json, status }: CommonOptions & ReportQuery) =>
      inSession(async ({ client }) => {
        const query = { bot, status, format: json ? 'ndjson' : 'csv' } as const;
        const { body } = await client.broadcasts.report(id, query);
        await printStream(body ?? [], 'The report');
      }),
    );
}

export function addBroadcasts(program: Command): void {
  const group = program.command('broadcasts').description('list and control broadcasts');
  withCommonOptions(group.command('list', { isDefault: true }))
    .description('the newest first')
    .option('--limit <count>', 'how many', Number, 20)
    .action((options: CommonOptions & { limit: number }) =>
      operate(
        options,
        (client) => client.broadcasts.list({ bot: options.bot, limit: options.limit }),
        (list) =>
          table(
            ['ID', 'BOT', 'STATE', 'SENT', 'TOTAL', 'CREATED'],
            list.map((one) => [
              one.id,
              one.bots.map(({ bot }) => bot).join(),
              one.state,
              one.counts.sent,
              one.total,
              one.created_at,
            ]),
            'There are no broadcasts.',
          ),
      ).then(),
    );

  const actions = [
    ['show', 'get', 'its state and counts'],
    ['pause', 'pause', 'stop sending for now'],
    ['cancel', 'cancel', 'stop sending for good'],
  ] as const;
  for (const [name, call, description] of actions) {
    withCommonOptions(group.command(`${name} <id>`))
      .description(description)
      .action(async (id: string, options: CommonOptions) => {
        await operate(
          options,
          (client) => client.broadcasts[call](id, options.bot),
          describeBroadcast,
        );
      });
  }
  withCommonOptions(group.command('resume <id>'))
    .description('go on sending')
    .option('--rate <per-second>', 'at this rate from now on', readPositive)
    .option('--free', 'without paying any more')
    .action(async (id: string, options: CommonOptions & { rate?: number; free?: boolean }) => {
      const { bot, rate, free } = options;
      await operate(
        options,
        (client) => client.broadcasts.resume(id, bot, { rate, free }),
        describeBroadcast,
        ({ ended_at }) => !ended_at,
      );
    });
  addMending(group);
  addReport(group);
}
