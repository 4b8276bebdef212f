import type { LogRecord } from '@floodgate/engine';
import Encoder from 'kafkajs/src/protocol/encoder.js';
import crc32C from 'kafkajs/src/protocol/recordBatch/crc32C/crc32C.js';
import response from 'kafkajs/src/protocol/requests/produce/v7/response.js';
import type { Broker, ByTopic, Produced } from './wire.ts';

/*
 * kafkajs gives every record, header and batch a buffer of its own, and copies each byte six times.
 * That took an eighth of a dispatcher's time, so this one request is written in place.
 */

const ALL_REPLICAS = -1;
const REPLICATION_TIMEOUT_MS = 4000;
const MAGIC = 2;
/** The producer's id, epoch and sequence: all -1, since it is not idempotent. */
const NO_PRODUCER = Buffer.alloc(14, 0xff);

const sizeOfText = (bytes: number): number => Encoder.sizeOfVarInt(bytes) + bytes;

function writeText(out: Encoder, text: string, bytes = Buffer.byteLength(text)): void {
  out.writeVarInt(bytes).ensureAvailable(bytes);
  out.offset += out.buf.write(text, out.offset);
}

function writeRecord(out: Encoder, { key, value, headers }: LogRecord, index: number): void {
  const keyBytes = Buffer.byteLength(key);
  const valueBytes = Buffer.byteLength(value);
  let count = 0;
  let size = 2 + Encoder.sizeOfVarInt(index) + sizeOfText(keyBytes) + sizeOfText(valueBytes);
  for (const name in headers) {
    count++;
    size += sizeOfText(Buffer.byteLength(name)) + sizeOfText(Buffer.byteLength(headers[name]!));
  }
  // No attributes, and the batch's own timestamp.
  out.writeVarInt(size + Encoder.sizeOfVarInt(count)).writeInt16(0);
  out.writeVarInt(index);
  writeText(out, key, keyBytes);
  writeText(out, value, valueBytes);
  out.writeVarInt(count);
  for (const name in headers) {
    writeText(out, name);
    writeText(out, headers[name]!);
  }
}

function writeBatch(out: Encoder, records: LogRecord[], timestamp: Buffer): void {
  const start = out.offset;
  // Its size, base offset, length, leader epoch and checksum. Three of them are known only later.
  out.writeInt32(0).writeInt32(0).writeInt32(0).writeInt32(0).writeInt32(0);
  out.writeInt8(MAGIC).writeInt32(0);
  const checked = out.offset;
  out.writeInt16(0).writeInt32(records.length - 1);
  out.writeBuffer(timestamp).writeBuffer(timestamp).writeBuffer(NO_PRODUCER);
  out.writeInt32(records.length);
  records.forEach((record, index) => writeRecord(out, record, index));
  out.buf.writeInt32BE(out.offset - start - 4, start);
  out.buf.writeInt32BE(out.offset - start - 16, start + 12);
  out.buf.writeUInt32BE(crc32C(out.buf.subarray(checked, out.offset)), checked - 4);
}

/** Waits for all in-sync replicas. `bytes` is about the size of the records. */
export function produce(
  broker: Broker,
  topics: ByTopic<{ records: LogRecord[] }>,
  bytes: number,
): Promise<Produced> {
  const encode = (): Encoder => {
    const timestamp = new Encoder(8).writeInt64(Date.now()).buffer;
    const out = new Encoder(bytes + 512).writeString(null);
    out.writeInt16(ALL_REPLICAS).writeInt32(REPLICATION_TIMEOUT_MS).writeInt32(topics.length);
    for (const { topic, partitions } of topics) {
      out.writeString(topic).writeInt32(partitions.length);
      for (const { partition, records } of partitions) {
        writeBatch(out.writeInt32(partition), records, timestamp);
      }
    }
    return out;
  };
  const request = { apiKey: 0, apiVersion: 7, apiName: 'Produce', encode };
  return broker.connectionPool.send({ request, response }) as Promise<Produced>;
}
