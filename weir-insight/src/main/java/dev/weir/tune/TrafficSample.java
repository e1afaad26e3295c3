package dev.weir.tune;

import dev.weir.log.LogEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * As much of a log as fits in a fixed space, taken in one pass.
 *
 * <p>The log is cut into blocks. Whenever those kept are too many, every second one goes, so each
 * request has the same chance and the blocks stay evenly spread. Sampling single requests or
 * clients would thin the very rates that limits count.
 */
final class TrafficSample implements Consumer<LogEntry> {
  static final int MOST_REQUESTS = 200_000;
  private static final long MOST_BYTES = 48L << 20;

  private static final long LEAST_AMPLE_MILLIS = 20 * 60_000;
  private static final double LEARNING_SHARE = 0.7;

  /** The stretches to learn from, and the later ones to report on. Either may be empty. */
  record TrainTestSplit(List<LogSlice> learning, List<LogSlice> later) {}

  private record TimeBlock(long number, List<LogEntry> entries) {}

  private final int mostRequests;
  private final long memoryMillis;
  private final List<TimeBlock> kept = new ArrayList<>();
  private long seen;
  private long stride = 1;
  private long number = -1;
  private long startMillis;
  private int inBlock;
  private long bytesInBlock;
  private long keptRequests;
  private long keptBytes;

  /** {@code memoryMillis} is the longest time over which a limit counts. */
  TrafficSample(int mostRequests, long memoryMillis) {
    this.mostRequests = mostRequests;
    this.memoryMillis = memoryMillis;
  }

  @Override
  public void accept(LogEntry entry) {
    seen++;
    if (number < 0 || blockEndsAt(entry.epochMillis())) {
      number++;
      startMillis = entry.epochMillis();
      inBlock = 0;
      bytesInBlock = 0;
      if (number % stride == 0) {
        kept.add(new TimeBlock(number, new ArrayList<>()));
      }
    }
    int bytes = entry.bytes();
    inBlock++;
    bytesInBlock += bytes;
    if (number % stride == 0) {
      kept.get(kept.size() - 1).entries.add(entry);
      keptRequests++;
      keptBytes += bytes;
      if (keptRequests > mostRequests || keptBytes > MOST_BYTES) {
        thin();
      }
    }
  }

  /** Many blocks cover a log better, but the busier it is the more room one needs to be of use. */
  private boolean blockEndsAt(long millis) {
    double room = Math.max((double) inBlock / mostRequests, (double) bytesInBlock / MOST_BYTES);
    long span = millis - startMillis;
    boolean ample = span >= Math.max(LEAST_AMPLE_MILLIS, 10.0 * memoryMillis);
    boolean enough = span >= 3.0 * memoryMillis;
    return room >= (ample ? 1.0 / 200 : enough ? 1.0 / 8 : 1.0 / 3);
  }

  private void thin() {
    stride *= 2;
    kept.removeIf(block -> block.number % stride != 0);
    keptRequests = kept.stream().mapToLong(block -> block.entries.size()).sum();
    keptBytes =
        kept.stream().flatMap(block -> block.entries.stream()).mapToLong(LogEntry::bytes).sum();
  }

  long seen() {
    return seen;
  }

  /** Requests of one instant stay together, so the later part starts strictly after the other. */
  TrainTestSplit split() {
    List<LogEntry> all = kept.stream().flatMap(block -> block.entries.stream()).toList();
    if (all.isEmpty()) {
      return new TrainTestSplit(List.of(), List.of());
    }
    long cutMillis = all.get((int) (all.size() * LEARNING_SHARE)).epochMillis();
    List<LogSlice> learning = new ArrayList<>();
    List<LogSlice> later = new ArrayList<>();
    for (List<LogEntry> run :
        stride == 1 ? List.of(all) : kept.stream().map(TimeBlock::entries).toList()) {
      int before = (int) run.stream().filter(entry -> entry.epochMillis() < cutMillis).count();
      if (before > 0) {
        learning.add(new LogSlice(run.subList(0, before)));
      }
      if (before < run.size()) {
        later.add(new LogSlice(run, before));
      }
    }
    return new TrainTestSplit(learning, later);
  }
}
