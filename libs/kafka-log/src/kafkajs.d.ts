// Types for the modules below kafkajs's public API, which is why its version is pinned.

declare module 'kafkajs/src/broker/index.js' {
  const Broker: new (options: object) => import('./wire.ts').Broker;
  export default Broker;
}

declare module 'kafkajs/src/network/connectionPool.js' {
  export interface Exchange {
    request: { apiName: string };
    response: object;
  }
  export default class ConnectionPool {
    constructor(options: object);
    pool: [{ send(exchange: Exchange): Promise<unknown> }];
    send(exchange: Exchange): Promise<unknown>;
  }
}

declare module 'kafkajs/src/network/socketFactory.js' {
  export default function createSocketFactory(): import('kafkajs').ISocketFactory;
}

declare module 'kafkajs/src/consumer/batch.js' {
  export default class Batch {
    constructor(topic: string, fetchedOffset: string, fetched: import('./wire.ts').Fetched);
    /** Without control records, aborted transactions and records before the fetched offset. */
    messages: import('./wire.ts').WireRecord[];
    lastOffset(): string;
  }
}

declare module 'kafkajs/src/protocol/encoder.js' {
  export default class Encoder {
    static sizeOfVarInt(value: number): number;
    constructor(initialSize: number);
    buf: Buffer;
    offset: number;
    /** What has been written. */
    readonly buffer: Buffer;
    ensureAvailable(bytes: number): void;
    writeInt8(value: number): this;
    writeInt16(value: number): this;
    writeInt32(value: number): this;
    writeInt64(value: number): this;
    writeVarInt(value: number): this;
    writeString(value: string | null): this;
    writeBuffer(value: Buffer): this;
  }
}

declare module 'kafkajs/src/protocol/recordBatch/crc32C/crc32C.js' {
  export default function crc32C(bytes: Buffer): number;
}

declare module 'kafkajs/src/protocol/requests/produce/v7/response.js' {
  const response: object;
  export default response;
}

declare module 'kafkajs/src/protocol/requests/fetch/v11/request.js' {
  export default function fetchRequest(fields: object): { apiName: string };
}

declare module 'kafkajs/src/protocol/requests/fetch/v11/response.js' {
  const response: object;
  export default response;
}

declare module 'kafkajs/src/protocol/error.js' {
  const errors: { createErrorFromCode(code: number): import('kafkajs').KafkaJSProtocolError };
  export default errors;
}

declare module 'kafkajs-snappy' {
  export default function createCodec(): { decompress(bytes: Buffer): Promise<Buffer> };
}
