import { xlsx, zip } from '@floodgate/test-stack';
import { describe, expect, it } from 'vitest';
import { read } from './helpers.ts';

const text = (value: string) => `<c t="inlineStr"><is><t>${value}</t></is></c>`;
const LIST = `<row>${text('chat_id')}</row><row><c><v>7000000001</v></c></row>`;

describe('XLSX', () => {
  it('reads shared strings, exact numbers, dates and gaps', async () => {
    const rows = `
      <row r="2"><c r="B2" t="s"><v>0</v></c>${text('Name')}${text('Due')}${text('Sum')}</row>
      <row r="3"><c r="B3"><v>-1.00123456789E+12</v></c><c t="s"><v>1</v></c>
        <c s="1"><v>46023</v></c><c><f>A1*3</f><v>0.30000000000000004</v></c></row>
      <row r="5"><c r="B5"><v>7000000001</v></c><c r="E5"><v>2</v></c></row>
      <row r="9"><c r="B9" t="e"><v>#N/A</v></c></row>`;
    const strings = ['<t>User ID</t>', '<r><t>A&amp;</t></r><r><t>Я</t></r><rPh><t>x</t></rPh>'];
    expect(await read(xlsx({ People: rows }, strings))).toMatchObject({
      idColumn: 'User ID',
      recipients: [
        { chat_id: -1001234567890, name: 'A&Я', due: '2026-01-01', sum: '0.3' },
        { chat_id: 7000000001, name: '', due: '', sum: '2' },
      ],
      rejected: [{ line: 9, value: '#N/A' }],
    });
  });

  it('passes over a cover sheet', async () => {
    const book = xlsx({ Cover: `<row>${text('Report')}</row>`, People: LIST });
    expect((await read(book)).recipients).toEqual([7000000001]);
  });

  it('refuses to choose between two lists', async () => {
    await expect(read(xlsx({ In: LIST, Out: LIST }))).rejects.toThrow(
      /several sheets.*"In", "Out"/,
    );
  });

  it('reports a hidden row instead of sending to it', async () => {
    const People = `${LIST}<row hidden="1"><c><v>7000000002</v></c></row>`;
    expect(await read(xlsx({ People }))).toMatchObject({
      recipients: [7000000001],
      rejected: [{ line: 3, reason: 'the row is hidden or filtered out' }],
    });
  });

  it.each([
    ['another kind of zip file', zip({ 'list.csv': '7000000001' })],
    ['a workbook cut short', xlsx({ People: LIST }).subarray(0, 300)],
  ])('refuses %s', async (_, file) => {
    await expect(read(file)).rejects.toThrow(/^audience: this is not a readable XLSX workbook/);
  });
});
