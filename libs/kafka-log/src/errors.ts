import protocol from 'kafkajs/src/protocol/error.js';

export const errorOf = protocol.createErrorFromCode;

/** The protocol's name for a broker's refusal, such as `REBALANCE_IN_PROGRESS`. */
export const typeOf = (error: unknown) => (error as { type?: string } | undefined)?.type;

export const isRetriable = (error: unknown) =>
  (error as { retriable?: boolean } | undefined)?.retriable !== false;
