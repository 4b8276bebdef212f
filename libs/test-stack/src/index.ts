export { type Certificates, makeCertificates, type Security } from './certificates.ts';
export {
  FLOODGATE_BIN,
  type FloodgateProcess,
  prepareFloodgate,
  serveFloodgate,
} from './floodgate.ts';
export { type KafkaCluster, startKafka } from './kafka.ts';
export { freePort } from './loopback.ts';
export {
  downloadProgram,
  needProgram,
  needPython,
  obtainProgram,
  orSkip,
  run,
  UnavailableError,
} from './programs.ts';
export { startRedisCluster, startRedisSentinel } from './redis-groups.ts';
export { type RedisOptions, type RedisServer, startRedis } from './redis.ts';
export { scratchFolder, type Server, ServerProcess } from './server.ts';
export { obtainStack, type StackAddresses } from './stack.ts';
export { until } from './until.ts';
export { xlsx, zip } from './workbook.ts';
