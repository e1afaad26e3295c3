package dev.weir.bench;

/**
 * The limits that every request meets. In memory there are three: a total, one by address and one
 * by a key. Through Redis there is only the one by a key.
 *
 * @param counting how Weir's limits count, as a policy says it
 */
record BenchLimits(String counting, LimitStorage sharing, MeasuredFeature feature) {
  /** Where requests are decided. */
  enum LimitStorage {
    NONE,
    /** Through Redis, which need not hear of every request. */
    LEASED,
    /** In Redis, one by one. */
    EXACT
  }

  /** What Weir does beyond the plain proxy. */
  enum MeasuredFeature {
    NONE,
    /** Routes are regexes. */
    REGEX,
    /** However many routes there are, ten take all of the requests. */
    TEN_BUSY,
    /** A day's quota for each key and a total, beside a shared limit. */
    QUOTAS,
    CLAIM,
    /** nginx checks the same file, of {@code {SHA}} hashes, which are its quickest. */
    BASIC_AUTH,
    JWT_AUTH,
    DENY_TEN,
    DENY_MILLION,
    BODY_KEY,
    SETTLED_COST,
    CACHE,
    /** The backend's responses are public, and nginx caches them too. */
    CACHE_HIT,
    /** Each key is a client that the detector profiles. */
    ABUSE,
    ADAPTIVE,
    /** nginx compresses too. */
    GZIP,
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

  static final BenchLimits TOKEN_BUCKETS = local("rate: 1000000/s, algorithm: token-bucket");
  static final BenchLimits BUSY =
      new BenchLimits("rate: 60000/min", LimitStorage.LEASED, MeasuredFeature.NONE);
  static final BenchLimits QUIET =
      new BenchLimits("rate: 100/min", LimitStorage.EXACT, MeasuredFeature.NONE);

  /** Weir leases no limit under 200. */
  static final BenchLimits SMALL_BUCKET = bucket(199, LimitStorage.EXACT);

  static BenchLimits local(String counting) {
    return new BenchLimits(counting, LimitStorage.NONE, MeasuredFeature.NONE);
  }

  static BenchLimits leased(int burst) {
    return bucket(burst, LimitStorage.LEASED);
  }

  BenchLimits with(MeasuredFeature feature) {
    return new BenchLimits(counting, sharing, feature);
  }

  boolean isShared() {
    return sharing != LimitStorage.NONE;
  }

  private static BenchLimits bucket(int burst, LimitStorage sharing) {
    return new BenchLimits(
        "rate: " + SHARED_RATE + "/s, burst: " + burst, sharing, MeasuredFeature.NONE);
  }
}
