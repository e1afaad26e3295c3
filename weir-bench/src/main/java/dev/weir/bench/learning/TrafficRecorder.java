package dev.weir.bench.learning;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;

/** Where generated callers make their requests, in any order. Times are seconds from the start. */
final class TrafficRecorder {
  static final int PRODUCTS = 20_000;
  static final int SHARED_ADDRESSES = 8;

  record RecordedRequest(
      double at, String address, String method, String path, int status, boolean abusive) {}

  final SplittableRandom random;
  private final double seconds;
  private final List<RecordedRequest> hits = new ArrayList<>();
  private int addresses;

  TrafficRecorder(long seed, double seconds) {
    this.random = new SplittableRandom(seed);
    this.seconds = seconds;
  }

  /** One that nobody has used. */
  String newAddress() {
    addresses++;
    return "100.%d.%d.%d".formatted(64 + (addresses >> 16), addresses >> 8 & 255, addresses & 255);
  }

  /** An office's or a mobile carrier's, which many people use. The first is the busiest. */
  String sharedAddress() {
    return "192.0.2." + (int) StrictMath.pow(SHARED_ADDRESSES + 1, random.nextDouble());
  }

  void ordinary(double at, String address, String method, String path, int status) {
    add(new RecordedRequest(at, address, method, path, status, false));
  }

  void abusive(double at, String address, String method, String path, int status) {
    add(new RecordedRequest(at, address, method, path, status, true));
  }

  private void add(RecordedRequest hit) {
    if (hit.at < seconds) {
      hits.add(hit);
    }
  }

  /** The wait for the next of events that come at random, this many a second. */
  double gap(double perSecond) {
    return -StrictMath.log(1 - random.nextDouble()) / perSecond;
  }

  /** Log-normal: a third of the draws are further than {@code times} from the median. */
  double around(double median, double times) {
    return median * StrictMath.pow(times, random.nextGaussian());
  }

  double between(double least, double most) {
    return random.nextDouble(least, most);
  }

  boolean chance(double share) {
    return random.nextDouble() < share;
  }

  /** A product as people choose them, the popular ones far more often. */
  int product() {
    return (int) StrictMath.pow(PRODUCTS, random.nextDouble());
  }

  List<RecordedRequest> inOrder() {
    hits.sort(Comparator.comparingDouble(RecordedRequest::at));
    return hits;
  }
}
