package dev.weir.redis.client;

/** An error that Redis has replied with. */
final class RedisErrorException extends RuntimeException {
  RedisErrorException(String reply) {
    super(reply, null, false, false);
  }
}
