export interface LogRecord {
  key: string;
  value: string;
  headers?: Record<string, string> | undefined;
}

export interface StoredRecord extends LogRecord {
  /** Rises within a partition, with gaps. */
  offset: number;
  /** When the log appended it, on topics that Floodgate created. */
  timestampMs: number;
  /** Set when the bytes were not UTF-8, so that `value` is not what the producer meant. */
  garbled?: true;
}

export type RecordEdit = (topic: string, record: LogRecord) => LogRecord | undefined;

export interface TopicSpec {
  name: string;
  /** Used when the topic is created. An existing topic keeps its count. */
  partitions: number;
  /** Absent: records never expire by age, and go only when a subscriber trims them. */
  retentionMs?: number;
  /** Only other services read it, so it may be written a little later, or not kept if they cannot. */
  outbound?: true;
}

export interface Partition {
  topic: string;
  partition: number;
}

export interface Position extends Partition {
  /** The next offset to read. */
  offset: number;
  metadata?: string | undefined;
}

export interface Assignment extends Partition {
  /** What the last commit on this partition carried. */
  metadata?: string | undefined;
}

/** A partition in which a group has yet to commit the offsets from `offset` up to `end`. */
export interface Lag extends Position {
  end: number;
}

export interface Subscriber {
  group: string;
  /** Partition N of every topic in one set goes to the same member of the group. */
  topicSets: string[][];
  /** Delete committed records. Only for topics that no other group reads. */
  trim: boolean;
  /** Records that follow others within this time may wait as long, and come together. */
  gatherMs?: number | undefined;
  /**
   * Starts a term: these partitions are unpaused and are read from their committed offsets.
   * No records of the term are delivered before this call, and none is skipped after it.
   */
  onAssigned(assignments: Assignment[]): void;
  /** Must take all the records and return at once. It may pause the partition. Never empty. */
  onRecords(from: Partition, records: StoredRecord[]): void;
  /**
   * Ends the term, exactly once for each `onAssigned`, and is awaited before the next one. Commits
   * made here count if the group still has this member. It never rejects, and takes under 3 s.
   */
  onRevoked(): Promise<void>;
}

export interface Subscription {
  /** No more records are delivered from the partition until `resume`. None is skipped. */
  pause(at: Partition): void;
  resume(at: Partition): void;
  /** Rejects when the commit may not have been stored. Callers keep one in flight. */
  commit(positions: Position[]): Promise<void>;
  /** Ends the term and asks the group for a new one. */
  rejoin(): void;
  /** Whether this member is in its group now. */
  isJoined(): boolean;
  /** Ends the term and leaves the group. */
  close(): Promise<void>;
}

/** Ordered, partitioned, durable topics: Kafka, or a SQLite table. */
export interface Log {
  /** Creates what is missing. Topics must be opened before any other use. */
  openTopics(specs: TopicSpec[]): Promise<void>;
  partitionCount(topic: string): number;
  /** The same key and partition count always give the same partition. */
  partitionOf(topic: string, key: string): number;
  /**
   * Resolves once the records are durable. Appends to one partition are stored in the order of the
   * calls; a record may be stored twice. After a rejection any of them may or may not be stored.
   */
  append(to: Partition, records: LogRecord[]): Promise<void>;
  /** Returns at once, calls the subscriber later, and keeps rejoining through outages. */
  subscribe(subscriber: Subscriber): Subscription;
  /**
   * Replaces or removes the records that hold a text, and leaves no trace on disk of them or of
   * what the store has removed. Kafka cannot.
   */
  purge?(text: string, edit: RecordEdit): Promise<void>;
  /** The partitions of these topics in which the group is behind. It need have no members. */
  lag(group: string, topics: string[]): Promise<Lag[]>;
  /** When the record at this offset was appended. Undefined if the offset holds none. */
  timeAt(position: Position): Promise<number | undefined>;
  /** Waits for appends under way. Subscriptions are closed first, by their owners. */
  close(): Promise<void>;
}
