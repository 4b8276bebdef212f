import Sqlite from 'better-sqlite3';

export const isBusy = (error: unknown): boolean =>
  (error as { code?: string }).code === 'SQLITE_BUSY';

/** The first use takes a lock, which is held until it is closed or the process ends. */
export function openLocked(path: string): Sqlite.Database {
  const sql = new Sqlite(path, { timeout: 0 });
  sql.pragma('locking_mode = EXCLUSIVE');
  return sql;
}

export function isLocked(path: string): boolean {
  let sql: Sqlite.Database | undefined;
  try {
    (sql = openLocked(path)).pragma('user_version');
    return false;
  } catch (error) {
    return isBusy(error);
  } finally {
    sql?.close();
  }
}
