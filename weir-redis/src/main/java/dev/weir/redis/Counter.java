package dev.weir.redis;

/** One key in Redis. A family is equal only to itself, so this is quick to compare. */
record Counter(Family family, long fingerprint) {
  int tag() {
    return family.tag(fingerprint);
  }

  byte[] key() {
    return family.key(fingerprint);
  }
}
