import { xlsx } from '@floodgate/test-stack';
import { chatsOf } from './senders/sender.ts';

const COLUMNS = ['chat_id', 'name', 'city'];
const CITY = 'Київ, центр';
const NAMES = Array.from({ length: 97 }, (_, index) => `Ana <${index}>`);

const chats = (count: number): number[] => chatsOf({ from: 7e9, count });

export const peopleCsv = (count: number): string =>
  [COLUMNS.join(), ...chats(count).map((chat) => `${chat},${NAMES[chat % 97]},"${CITY}"`)].join(
    '\r\n',
  );

/** As Excel saves it: text in a table of shared strings. */
export function peopleXlsx(count: number): Buffer {
  const strings = [...COLUMNS, CITY, ...NAMES];
  const text = (at: string, index: number) => `<c r="${at}" t="s"><v>${index}</v></c>`;
  const head = `<row r="1">${text('A1', 0)}${text('B1', 1)}${text('C1', 2)}</row>`;
  const rows = chats(count).map((chat, index) => {
    const r = index + 2;
    const id = `<c r="A${r}"><v>${chat}</v></c>`;
    return `<row r="${r}">${id}${text(`B${r}`, 4 + (chat % 97))}${text(`C${r}`, 3)}</row>`;
  });
  const shared = strings.map((string) => `<t>${string.replace('<', '&lt;')}</t>`);
  return xlsx({ People: head + rows.join('') }, shared);
}
