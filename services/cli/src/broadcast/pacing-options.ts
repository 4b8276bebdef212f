import { type Command, InvalidArgumentError } from 'commander';

export interface PacingOptions {
  sendAt?: string;
  expiresAt?: string;
  rate?: number;
  quietHours?: { from: string; to: string };
  timeZone?: string;
  timeZoneColumn?: string;
  maxStars?: number;
}

export function readPositive(value: string): number {
  if (Number(value) > 0 && Number.isFinite(Number(value))) return Number(value);
  throw new InvalidArgumentError('Write a number above 0.');
}

function readHours(value: string): PacingOptions['quietHours'] {
  const [, from, to] = /^(\d\d?:\d\d)\s*[-–]\s*(\d\d?:\d\d)$/.exec(value) ?? [];
  if (from && to) return { from, to };
  throw new InvalidArgumentError('Write them like 22:00-08:00.');
}

export const withPacingOptions = (command: Command): Command =>
  command
    .option('--send-at <time>', `start then, like ${new Date().getFullYear()}-12-31T09:00:00+02:00`)
    .option('--expires-at <time>', 'send nothing after then')
    .option('--rate <per-second>', "a rate below the bot's", readPositive)
    .option('--quiet-hours <from-to>', 'send nothing then, like 22:00-08:00', readHours)
    .option('--time-zone <zone>', 'of the quiet hours, like Europe/Kyiv')
    .option('--time-zone-column <column>', "gives each recipient's own (default: time_zone)")
    .option('--max-stars <stars>', 'pay Telegram up to this much to send faster', readPositive);

export function pacingOf(options: PacingOptions) {
  const { quietHours, timeZone, timeZoneColumn, maxStars } = options;
  if (quietHours && !timeZone) {
    throw new Error(
      '--time-zone: is missing. Say whose clock --quiet-hours go by, like Europe/Kyiv.',
    );
  }
  if (!quietHours && (timeZone ?? timeZoneColumn)) {
    throw new Error('--quiet-hours: is missing, and a time zone applies to nothing else. Add it.');
  }
  return {
    send_at: options.sendAt,
    expires_at: options.expiresAt,
    rate: options.rate,
    quiet_hours: quietHours && {
      ...quietHours,
      time_zone: timeZone ?? '',
      time_zone_column: timeZoneColumn,
    },
    paid: maxStars ? { max_stars: maxStars } : undefined,
  };
}
