package dev.weir.bench;

/**
 * The limits that every request meets. In memory there are three: a total, one by address and one
 * by a key. Through Redis there is only the one by a key.
 *
 * @param counting how Weir's limits count, as a policy says it
 */
record Rules(String counting, Sharing sharing, Feature feature) {
  /** Where requests are decided. */
  enum Sharing {
    NONE,
    /** Through Redis, which need not hear of every request. */
    LEASED,
    /** In Redis, one by one. */
    EXACT
  }

  /** What Weir does beyond the plain proxy. */
  enum Feature {
    NONE,
    /** Routes are regexes. */
    REGEX,
    /** However many routes there are, ten take all of the requests. */
    TEN_BUSY,
    CLAIM,
    BODY_KEY,
    SETTLED_COST,
    CACHE,
    /** Each key is a client that the detector profiles. */
    ABUSE,
    ADAPTIVE,
    /** One request in a hundred, with the dashboard open. */
    TRACED,
    /** The access log and the decision log. */
    LOGGED;

    boolean isObserved() {
      return this == TRACED || this == LOGGED;
    }
  }

  /** Of each shared bucket, a second. With a thousand keys, no gateway comes near it. */
  static final int SHARED_RATE = 1000;

  static final int LARGE_BURST = 100_000;

  static final Rules TOKEN_BUCKETS = local("rate: 1000000/s, algorithm: token-bucket");

  static Rules local(String counting) {
    return new Rules(counting, Sharing.NONE, Feature.NONE);
  }

  static Rules leased(int burst) {
    return shared("burst: " + burst, Sharing.LEASED);
  }

  static Rules exact(String shape) {
    return shared(shape, Sharing.EXACT);
  }

  Rules with(Feature feature) {
    return new Rules(counting, sharing, feature);
  }

  boolean isShared() {
    return sharing != Sharing.NONE;
  }

  private static Rules shared(String shape, Sharing sharing) {
    return new Rules("rate: " + SHARED_RATE + "/s, " + shape, sharing, Feature.NONE);
  }
}
