package dev.weir.redis.client;

/** The slot of a key in a Redis Cluster, as the Cluster's specification defines it. */
final class RedisClusterHashSlot {
  static final int COUNT = 16_384;

  private static final int CRC16_POLYNOMIAL = 0x1021;

  private RedisClusterHashSlot() {}

  /** Only the text within the first braces counts, if there is any. */
  static int of(byte[] key) {
    int open = indexOf(key, '{', 0);
    int close = open < 0 ? -1 : indexOf(key, '}', open + 1);
    return close > open + 1 ? crc16(key, open + 1, close) : crc16(key, 0, key.length);
  }

  private static int indexOf(byte[] key, char wanted, int from) {
    for (int i = from; i < key.length; i++) {
      if (key[i] == wanted) {
        return i;
      }
    }
    return -1;
  }

  private static int crc16(byte[] key, int from, int to) {
    int crc = 0;
    for (int i = from; i < to; i++) {
      crc ^= key[i] << 8;
      for (int bit = 0; bit < 8; bit++) {
        crc = (crc & 0x8000) == 0 ? crc << 1 : crc << 1 ^ CRC16_POLYNOMIAL;
      }
    }
    return crc & (COUNT - 1);
  }
}
