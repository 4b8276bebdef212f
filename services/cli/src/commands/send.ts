import type { MessageInput } from '@floodgate/contracts';
import { type Command, Option } from 'commander';
import { callOf, type ContentOptions, withContentOptions } from '../content-options.ts';
import { type CommonOptions, inSession, withCommonOptions } from '../operate.ts';
import { print } from '../output.ts';
import { awaitReceipt, describeReceipt } from '../receipts.ts';
import { stopSignal } from '../signals.ts';

type Options = ContentOptions & CommonOptions & Pick<MessageInput, 'id' | 'priority'>;

export function addSend(program: Command): void {
  const command = program
    .command('send <chat>')
    .description('send one message, and wait for its receipt')
    .option('--id <id>', 'the idempotency key')
    .addOption(new Option('--priority <priority>').choices(['urgent', 'normal', 'bulk']));
  withCommonOptions(withContentOptions(command)).action(
    async (chat_id: string, options: Options) => {
      const { id, priority } = options;
      const { method, params: given } = callOf(options);
      const { withStoredFiles } = await import('../local-files.ts');
      const receipt = await inSession(async (session) => {
        const bot = await session.botName(options.bot);
        const params = await withStoredFiles(session.client, given);
        const message = { chat_id, id, priority, bot, method, params };
        return awaitReceipt(
          session,
          await session.client.messages.send(message),
          bot,
          stopSignal(),
        );
      });
      print(options, receipt, () => describeReceipt(receipt));
      if (receipt.status !== 'sent') process.exitCode = 1;
    },
  );
}
