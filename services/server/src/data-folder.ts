import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/* What the owner of a data folder leaves in it, so that commands can find their way to it. */

export const databaseFile = (dataDir: string): string => join(dataDir, 'floodgate.db');
const keyFile = (dataDir: string): string => join(dataDir, 'api-key');
const addressFile = (dataDir: string): string => join(dataDir, 'server.json');

interface Address {
  url: string;
}

function writeWhole(path: string, text: string): void {
  writeFileSync(`${path}.new`, text, { mode: 0o600, flush: true });
  renameSync(`${path}.new`, path);
}

export const readApiKey = (dataDir: string): string | undefined =>
  existsSync(keyFile(dataDir)) ? readFileSync(keyFile(dataDir), 'utf8').trim() : undefined;

export function ensureApiKey(dataDir: string): string {
  const key = readApiKey(dataDir) || randomBytes(24).toString('base64url');
  if (key !== readApiKey(dataDir)) writeWhole(keyFile(dataDir), `${key}\n`);
  return key;
}

export const announce = (dataDir: string, url: string): void =>
  writeWhole(addressFile(dataDir), JSON.stringify({ url } satisfies Address));

export const retract = (dataDir: string): void => rmSync(addressFile(dataDir), { force: true });

/** Only to be trusted while the folder is locked: an owner that was killed leaves it behind. */
export function readAddress(dataDir: string): string | undefined {
  if (!existsSync(addressFile(dataDir))) return undefined;
  return (JSON.parse(readFileSync(addressFile(dataDir), 'utf8')) as Address).url;
}

/** The address of the process that owns the folder. Finding it loads nothing of the engine. */
export async function findOwner(dataDir: string): Promise<string | undefined> {
  if (!existsSync(addressFile(dataDir))) return undefined;
  const { isLocked } = await import('@floodgate/sqlite/lock');
  return isLocked(databaseFile(dataDir)) ? readAddress(dataDir) : undefined;
}
