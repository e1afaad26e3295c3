package dev.weir.redis;

/** One key in Redis. A family is equal only to itself, so this is quick to compare. */
record RedisCounterKey(RedisLimitKeys family, long fingerprint) {
  int tag() {
    return family.tag(fingerprint);
  }

  @Override
  public int hashCode() {
    return Long.hashCode(family.digest() ^ fingerprint);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof RedisCounterKey counter
        && counter.fingerprint == fingerprint
        && counter.family.equals(family);
  }

  byte[] key() {
    return family.key(fingerprint);
  }
}
