import { z } from 'zod';
import { optional } from './fields.ts';

/** What Telegram asks for one paid message, and the most that it lets a bot send a second. */
export const MESSAGES_PER_STAR = 10;
export const MAX_PAID_RATE = 1000;

export const TIME_ZONE_REMEDY = 'Write an IANA name, like Europe/Kyiv';

export function isTimeZone(name: string): boolean {
  try {
    return !!new Intl.DateTimeFormat('en', { timeZone: name });
  } catch {
    return false;
  }
}

const timeOfDay = z
  .string()
  .regex(/^([01]?\d|2[0-3]):[0-5]\d$|^24:00$/, 'is not a time of day. Write it like 22:00');

export const minuteOfDay = (time: string): number =>
  (parseInt(time, 10) * 60 + Number(time.slice(-2))) % 1440;

const quietHoursSchema = z
  .strictObject({
    from: timeOfDay,
    to: timeOfDay,
    time_zone: z
      .string()
      .max(64)
      .refine(isTimeZone, `is not a time zone. ${TIME_ZONE_REMEDY}`)
      .describe('For those whose row gives none.'),
    time_zone_column: optional(z.string().max(200)),
  })
  .refine(
    ({ from, to }) => minuteOfDay(from) !== minuteOfDay(to),
    'begins and ends at the same time. Give two different times',
  );

export type QuietHours = z.output<typeof quietHoursSchema>;

/** When and how fast a broadcast may send. */
export const pacingFields = {
  rate: optional(z.number().min(0.001), "Messages a second, if fewer than the bot's."),
  quiet_hours: optional(quietHoursSchema),
  paid: optional(z.strictObject({ max_stars: z.int().min(1) })),
};
