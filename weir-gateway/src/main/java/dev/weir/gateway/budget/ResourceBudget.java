package dev.weir.gateway.budget;

import dev.weir.gateway.logging.LogRateLimiter;
import dev.weir.request.IpAddress;
import dev.weir.time.Clock;
import io.netty.channel.Channel;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a set of event loops holds against its {@link ResourceLimits}. Thread-safe.
 *
 * <p>Memory is measured, not booked: each {@link EventLoopResourceBudget} adds up what its
 * connections hold whenever the loops have read enough to have used up what was free. So a request
 * far below the limit pays one subtraction, and no forgotten release can make the figure drift.
 * Booking what a request could come to hold was rejected, since it would admit only a few hundred
 * in a small heap.
 *
 * <p>Past a limit, the addresses that hold the most give way. Only if that does not keep up is new
 * work refused: first theirs, and then everybody's.
 */
public final class ResourceBudget {
  /** Of the limit on memory: what eviction goes down to, and where refusals start. */
  static final double MEMORY_TARGET = 0.85;

  static final double REFUSE_HEAVY_CLIENTS = 1.1;
  static final double REFUSE_ALL = 1.3;

  private static final Logger LOG = LoggerFactory.getLogger(ResourceBudget.class);

  /** The chunk of the pool that a loop keeps for itself, whatever its traffic. */
  private static final long LOOP_BYTES = 4 << 20;

  final AtomicInteger sockets = new AtomicInteger();
  final AtomicInteger connections = new AtomicInteger();

  final AtomicLong windowBytes = new AtomicLong();
  final AtomicLong compressorBytes = new AtomicLong();

  /** Connections that were admitted past the cap, for which others have yet to close. */
  final AtomicInteger displacements = new AtomicInteger();

  /** Memory in use over its limit, as last measured. */
  volatile double memoryLoad;

  private final ResourceLimits limits;
  private final DirectMemory direct;
  private final Clock clock;
  private final List<EventLoopResourceBudget> loops = new CopyOnWriteArrayList<>();
  private final AtomicLongArray evictions = new AtomicLongArray(Resource.values().length);
  private final LogRateLimiter warnings = new LogRateLimiter(1, Duration.ofSeconds(10));
  private volatile LongSupplier otherBytes = () -> 0;
  private volatile int maxConnections = Integer.MAX_VALUE;

  public ResourceBudget(ResourceLimits limits, DirectMemory direct, Clock clock) {
    this.limits = limits;
    this.direct = direct;
    this.clock = clock;
  }

  /** The part for one more loop. */
  public EventLoopResourceBudget newLoop() {
    EventLoopResourceBudget loop = new EventLoopResourceBudget(this);
    loops.add(loop);
    return loop;
  }

  /** Names what else lives within the limit on memory. The supplier must be quick. */
  public void shareMemoryWith(LongSupplier bytes) {
    otherBytes = bytes;
  }

  /** Counts a socket until it closes. */
  public void countSocket(Channel socket) {
    sockets.incrementAndGet();
    socket.closeFuture().addListener(closed -> sockets.decrementAndGet());
  }

  public long used(Resource resource) {
    return switch (resource) {
      case MEMORY -> connectionBytes() + otherBytes.getAsLong();
      case DIRECT_MEMORY -> direct.pinnedBytes();
      case CONNECTIONS -> connections.get();
      case DESCRIPTORS -> sockets.get();
    };
  }

  public long limit(Resource resource) {
    return switch (resource) {
      case MEMORY -> limits.memoryBytes();
      case DIRECT_MEMORY -> limits.directBytes() + LOOP_BYTES * loops.size();
      // The rest of the descriptors are for connections to servers.
      case CONNECTIONS -> Math.min(maxConnections, limits.descriptors() * 3L / 4);
      case DESCRIPTORS -> limits.descriptors();
    };
  }

  /** The connections and requests that have been ended for want of this resource, ever. */
  public long evictions(Resource resource) {
    return evictions.get(resource.ordinal());
  }

  /** Takes the policy's {@code max_connections}. Connections that are open already stay. */
  public void setMaxConnections(int max) {
    maxConnections = max;
  }

  int loops() {
    return loops.size();
  }

  long connectionBytes() {
    return loops.stream().mapToLong(EventLoopResourceBudget::measuredBytes).sum();
  }

  boolean mayBeOverMemory() {
    long unmeasured = loops.stream().mapToLong(EventLoopResourceBudget::unmeasuredBytes).sum();
    return connectionBytes() + unmeasured > connectionByteLimit();
  }

  /** Connections keep a quarter, whatever key tables and the cache have taken. */
  long connectionByteLimit() {
    return Math.max(limits.memoryBytes() / 4, limits.memoryBytes() - otherBytes.getAsLong());
  }

  /** Buffers in use over their limit, or a smaller figure while the pool is within it. */
  double directLoad() {
    long limit = limit(Resource.DIRECT_MEMORY);
    if (direct.reservedBytes() <= limit) {
      return 0;
    }
    long closing = loops.stream().mapToLong(EventLoopResourceBudget::closingBytes).sum();
    return (double) (direct.pinnedBytes() - closing) / (double) limit;
  }

  /** How many sockets are open beyond this percentage of the limit. */
  int socketsOver(int percent) {
    return sockets.get() - limits.descriptors() * percent / 100;
  }

  int pooledSockets() {
    return loops.stream().mapToInt(EventLoopResourceBudget::pooledSockets).sum();
  }

  ClientResourceUsage clientUsage() {
    return ClientResourceUsage.sum(
        loops.stream().map(EventLoopResourceBudget::clientUsage).toList());
  }

  void requestEvictionElsewhere(EventLoopResourceBudget asking) {
    loops.stream()
        .filter(loop -> !loop.equals(asking))
        .forEach(EventLoopResourceBudget::requestEviction);
  }

  void connectionEnded() {
    connections.decrementAndGet();
    if (displacements.get() > 0) {
      displacements.updateAndGet(owed -> Math.max(0, owed - 1));
    }
  }

  void evicted(Resource resource, List<HeldResources> holdings) {
    List<IpAddress> clients =
        holdings.stream().map(HeldResources::client).filter(Objects::nonNull).toList();
    evictions.addAndGet(resource.ordinal(), clients.size());
    if (!clients.isEmpty() && warnings.take(clock.nanos())) {
      LOG.warn(
          "Weir is short of {}, and is closing connections of the addresses that hold the most,"
              + " starting with {}",
          resource.label().replace('_', ' '),
          clients.get(0).clientText());
    }
  }
}
