import { crc32, deflateRawSync } from 'node:zlib';

const DEFLATE = 8;

/** Little-endian fields, each given as its size in bytes and its value. */
function fields(...pairs: [number, number][]): Buffer {
  return Buffer.concat(
    pairs.map(([size, value]) => {
      const bytes = Buffer.alloc(size);
      bytes.writeUIntLE(value, 0, Math.min(size, 4));
      return bytes;
    }),
  );
}

export function zip(files: Record<string, string>): Buffer {
  let body = Buffer.alloc(0);
  let index = Buffer.alloc(0);
  for (const [path, text] of Object.entries(files)) {
    const [name, data] = [Buffer.from(path), Buffer.from(text)];
    const packed = deflateRawSync(data);
    const sizes = fields([4, packed.length], [4, data.length], [4, name.length]);
    const about = Buffer.concat([fields([4, 20], [6, DEFLATE], [4, crc32(data)]), sizes]);
    const place = fields([10, 0], [4, body.length]);
    index = Buffer.concat([index, fields([4, 0x02014b50], [2, 20]), about, place, name]);
    body = Buffer.concat([body, fields([4, 0x04034b50]), about, name, packed]);
  }
  const count = Object.keys(files).length;
  const extent = fields([4, index.length], [6, body.length]);
  return Buffer.concat([body, index, fields([8, 0x06054b50], [2, count], [2, count]), extent]);
}

/** A workbook from each sheet's `<row>` elements. Style 1 is a date. */
export function xlsx(sheets: Record<string, string>, strings: string[] = []): Buffer {
  const names = Object.keys(sheets);
  const link = (id: string, type: string) =>
    `<Relationship Id="${id}" Type="x/${type}" Target="${id}.xml"/>`;
  const links = [link('strings', 'sharedStrings'), link('styles', 'styles')];
  links.push(...names.map((name) => link(name, 'worksheet')));
  const list = names.map((name) => `<sheet name="${name}" r:id="${name}"/>`);
  return zip({
    'xl/_rels/workbook.xml.rels': `<Relationships>${links.join('')}</Relationships>`,
    'xl/workbook.xml': `<workbook><sheets>${list.join('')}</sheets></workbook>`,
    'xl/strings.xml': `<sst>${strings.map((xml) => `<si>${xml}</si>`).join('')}</sst>`,
    'xl/styles.xml': '<s><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></s>',
    ...Object.fromEntries(
      names.map((name) => [`xl/${name}.xml`, `<sheetData>${sheets[name]}</sheetData>`]),
    ),
  });
}
