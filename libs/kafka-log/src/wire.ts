/**
 * The requests of kafkajs's protocol layer that this adapter makes. Where a reply has an
 * `errorCode` here, it arrives unjudged (see `channel.ts`). Offsets are decimal strings.
 */
import type ConnectionPool from 'kafkajs/src/network/connectionPool.js';

export type ByTopic<T> = { topic: string; partitions: ({ partition: number } & T)[] }[];
type Replies<T> = { topicName: string; partitions: ({ partition: number } & Coded & T)[] }[];

interface Coded {
  errorCode: number;
}

export interface Node {
  nodeId: number;
  host: string;
  port: number;
}

export interface Metadata {
  brokers: Node[];
  controllerId: number;
  topicMetadata: {
    topic: string;
    topicErrorCode: number;
    partitionMetadata: { partitionId: number; leader: number; replicas: number[] }[];
  }[];
}

export interface WireRecord {
  offset: string;
  timestamp: string;
  key: Buffer | null;
  value: Buffer | null;
  /** Repeated headers come as an array. */
  headers?: Record<string, Buffer | null | (Buffer | null)[]>;
}

export interface Fetched extends Coded {
  highWatermark: string;
  messages: WireRecord[];
}

export interface FetchReply extends Coded {
  sessionId: number;
  responses: Replies<Fetched>;
}

export interface Produced {
  topics: Replies<object>;
}

export interface JoinedMember {
  memberId: string;
  memberMetadata: Buffer;
}

interface Member {
  groupId: string;
  memberId: string;
}

export interface Broker {
  connectionPool: ConnectionPool;
  connect(): Promise<void>;
  metadata(topics: string[]): Promise<Metadata>;
  createTopics(request: {
    topics: {
      topic: string;
      numPartitions: number;
      replicationFactor: number;
      configEntries: { name: string; value: string }[];
    }[];
    timeout: number;
  }): Promise<{ topicErrors: ({ topic: string; errorMessage: string | null } & Coded)[] }>;
  describeConfigs(request: {
    resources: { type: number; name: string; configNames: string[] }[];
  }): Promise<{
    resources: {
      resourceName: string;
      configEntries: { configName: string; configValue: string }[];
    }[];
  }>;
  fetch(request: {
    maxWaitTime: number;
    maxBytes: number;
    topics: ByTopic<{ fetchOffset: number; maxBytes: number }>;
  }): Promise<FetchReply>;
  listOffsets(request: {
    topics: ByTopic<{ timestamp: number }>;
  }): Promise<{ responses: ByTopic<{ offset: string }> }>;
  deleteRecords(request: { topics: ByTopic<{ offset: number }> }): Promise<unknown>;
  findGroupCoordinator(request: {
    groupId: string;
    coordinatorType: 0;
  }): Promise<{ coordinator: Node }>;
  joinGroup(
    request: Member & {
      sessionTimeout: number;
      rebalanceTimeout: number;
      groupProtocols: { name: string; metadata: Buffer }[];
    },
  ): Promise<
    Coded & { generationId: number; leaderId: string; memberId: string; members: JoinedMember[] }
  >;
  syncGroup(
    request: Member & {
      generationId: number;
      groupAssignment: { memberId: string; memberAssignment: Buffer }[];
    },
  ): Promise<{ memberAssignment: Buffer }>;
  heartbeat(request: Member & { groupGenerationId: number }): Promise<unknown>;
  leaveGroup(request: Member): Promise<unknown>;
  offsetCommit(
    request: Member & {
      groupGenerationId: number;
      topics: ByTopic<{ offset: number; metadata?: string | undefined }>;
    },
  ): Promise<unknown>;
  offsetFetch(request: {
    groupId: string;
    topics: ByTopic<object>;
  }): Promise<{ responses: ByTopic<{ offset: string; metadata: string | null }> }>;
}
