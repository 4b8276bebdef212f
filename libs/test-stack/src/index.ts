export { type Certificates, makeCertificates, type Security } from './certificates.ts';
export {
  FLOODGATE_BIN,
  type FloodgateProcess,
  prepareFloodgate,
  serveFloodgate,
  type ServeOptions,
} from './floodgate.ts';
export { type KafkaCluster, type KafkaOptions, startKafka } from './kafka.ts';
export { freePort } from './loopback.ts';
export {
  cachedFolder,
  downloadProgram,
  needProgram,
  needPython,
  obtainProgram,
  obtainPython,
  orSkip,
  run,
  UnavailableError,
} from './programs.ts';
export { startRedisCluster, startRedisSentinel } from './redis-groups.ts';
export { type RedisOptions, type RedisServer, startRedis } from './redis.ts';
export { scratchFolder, type Server, ServerProcess } from './server.ts';
export { obtainStack, type Stack, type StackAddresses } from './stack.ts';
export { until } from './until.ts';
export { xlsx, zip } from './workbook.ts';
