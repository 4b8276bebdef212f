import type { SuppressionImport } from '@floodgate/contracts';
import { plural } from '@floodgate/wording';
import { useState } from 'preact/hooks';
import { FileFailure, Rejected } from '../compose/audience.tsx';
import { useAction } from '../requests.ts';
import { useSession } from '../session.ts';
import { Button, FilePicker, Form, Input } from '../ui/controls.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Notice } from '../ui/states.tsx';

/** Unsubscribes the chats that are typed in, or those of a file. */
export function SuppressDialog(props: {
  bot: string | undefined;
  onDone(): void;
  onClose(): void;
}) {
  const { bot, onDone, onClose } = props;
  const { client, announce } = useSession();
  const action = useAction();
  const [ids, setIds] = useState('');
  const [file, setFile] = useState<File>();
  const [imported, setImported] = useState<SuppressionImport>();
  const submit = (id_column?: string) =>
    action.run(async () => {
      if (file) {
        const query = { bot, id_column, filename: file.name.slice(-200) };
        setImported(await client.suppressions.import(file, query));
      } else {
        const chats = ids.split(/[\s,;]+/).filter(Boolean);
        await client.suppressions.add(chats, bot);
        announce(`Suppressed ${plural(chats.length, 'chat')}.`);
        onClose();
      }
      onDone();
    });
  return (
    <Dialog title="Suppress chats" onClose={onClose}>
      {imported ? (
        <>
          <Notice tone={imported.total === 0 || imported.rejected_count > 0 ? 'warn' : 'good'}>
            Suppressed {plural(imported.total, 'chat')}.
          </Notice>
          <Rejected {...imported} />
        </>
      ) : (
        <Form class="stack" onSubmit={submit}>
          <p>Broadcasts from {bot ?? 'every bot'} will leave them out.</p>
          {!file && (
            <Input
              label="Chat ids"
              hint="Separate them with commas or spaces."
              required
              value={ids}
              onChange={setIds}
            />
          )}
          <FilePicker class="drop" onFile={setFile}>
            <strong>{file?.name ?? 'Or drop a file of them here'}</strong>
          </FilePicker>
          <FileFailure action={action} onColumn={submit} />
          <div class="row end">
            <Button onClick={onClose}>Go back</Button>
            <Button type="submit" kind="primary" busy={action.busy}>
              Suppress them
            </Button>
          </div>
        </Form>
      )}
    </Dialog>
  );
}
