package dev.weir.gateway.cache;

/** What became of an upstream's response to a GET, as the metrics tell it. */
enum CacheWriteResult {
  STORED,
  /** Its status or its kind is not one that can be served again. */
  UNSUITABLE,
  /** By {@code Cache-Control} or {@code Vary}. */
  FORBIDDEN,
  SETS_COOKIE,
  TOO_OLD,
  TOO_LARGE,
  /** Other responses on their way took all the room for recordings. */
  NO_ROOM,
  /** A write or a later response came first. */
  OVERTAKEN
}
