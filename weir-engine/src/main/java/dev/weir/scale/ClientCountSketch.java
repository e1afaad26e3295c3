package dev.weir.scale;

import dev.weir.limit.KeyHashSeed;
import dev.weir.request.IpAddress;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * A window's requests, by client, in 40 kB. A client is an IPv4 address or an IPv6 /48, since one
 * subscriber may hold that much and can change anything else that it sends.
 *
 * <p>Clients are hashed into cells under a secret seed. Sharing a cell only makes them look fewer,
 * and a few clients fill only a few cells, however much they send.
 */
public final class ClientCountSketch {
  public static final int SLICES = 6;

  /** So many clients are "a few". */
  static final int FEW = 16;

  private static final int CELLS = 1024;
  private static final int STRIPES = 4;

  /**
   * The requests in a window.
   *
   * @param levelled with each of the heaviest few clients counted as the next heaviest
   * @param others without the heaviest few, so nothing that a few clients send can raise it above
   *     what the rest sent
   */
  public record WindowTraffic(long total, long levelled, long others) {}

  private final KeyHashSeed seed;
  private final AtomicIntegerArray open = new AtomicIntegerArray(STRIPES * CELLS);
  private final int[][] slices = new int[SLICES][CELLS];
  private int oldest;

  public ClientCountSketch(KeyHashSeed seed) {
    this.seed = seed;
  }

  public static long network(IpAddress clientAddress) {
    return clientAddress.isV4() ? ~clientAddress.low() : clientAddress.high() >>> 16;
  }

  /** Safe for any thread, unlike the rest. */
  public void add(IpAddress clientAddress) {
    int stripe = (int) Thread.currentThread().getId() & (STRIPES - 1);
    open.incrementAndGet(
        stripe * CELLS + ((int) seed.conceal(network(clientAddress)) & (CELLS - 1)));
  }

  /** Closes the open slice, which takes the place of the oldest. */
  public void turn() {
    int[] slice = slices[oldest];
    oldest = (oldest + 1) % SLICES;
    Arrays.fill(slice, 0);
    for (int i = 0; i < open.length(); i++) {
      if (open.get(i) != 0) {
        long sum = slice[i % CELLS] + Integer.toUnsignedLong(open.getAndSet(i, 0));
        slice[i % CELLS] = (int) Math.min(sum, Integer.MAX_VALUE);
      }
    }
  }

  public WindowTraffic traffic() {
    long[] cells = new long[CELLS];
    for (int[] slice : slices) {
      for (int i = 0; i < CELLS; i++) {
        cells[i] += slice[i];
      }
    }
    Arrays.sort(cells);
    long others = Arrays.stream(cells, 0, CELLS - FEW).sum();
    return new WindowTraffic(
        Arrays.stream(cells).sum(), others + FEW * cells[CELLS - FEW - 1], others);
  }
}
