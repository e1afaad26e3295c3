package dev.weir.gateway.budget;

import static java.util.Objects.requireNonNull;

import dev.weir.request.IpAddress;
import io.netty.channel.Channel;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * One loop's part of a {@link ResourceBudget}: it measures that loop's connections, and evicts from
 * them. Only the loop may call it; other loops read what it last measured.
 */
public final class EventLoopResourceBudget {
  private static final long BYTES_BETWEEN_CHECKS = 256 * 1024;

  /** A byte that is read may be held as itself, decoded, and in an array that has doubled. */
  private static final int HELD_PER_BYTE_READ = 3;

  private static final int TICKS_WHILE_SHORT = 4;
  private static final int TICKS_AT_REST = 60;

  /** A measurement may cost this many holders for each newcomer that needs one. */
  private static final int HOLDERS_PER_NEWCOMER = 64;

  // Percentages of the limit on descriptors.
  private static final int STOP_LINGERING = 80;
  private static final int IDLE_TARGET = 85;
  private static final int SHORT = 90;
  private static final int EVICT_BUSY = 95;

  /** Whether a connection counts towards the cap on clients' connections. */
  private enum ConnectionCounting {
    UNCOUNTED,
    ADMITTED,
    REFUSED
  }

  private static final class TrackedHolder {
    ResourceHolder holder;
    ConnectionCounting admission = ConnectionCounting.UNCOUNTED;

    /** What it held when it was evicted; its buffers may live until the socket has closed. */
    long evictedBytes = -1;

    TrackedHolder(ResourceHolder holder) {
      this.holder = holder;
    }
  }

  private final ResourceBudget shared;
  private final IdentityHashMap<Channel, TrackedHolder> tracked = new IdentityHashMap<>();
  private volatile long measuredBytes;

  /** The most that it may have come to hold since it measured. */
  private volatile long unmeasuredBytes;

  private volatile long closingBytes;
  private volatile ClientResourceUsage clientUsage = ClientResourceUsage.NONE;
  private volatile boolean evictionRequested;
  private volatile int pooledSockets;
  private ClientResourceUsage everywhere = ClientResourceUsage.NONE;
  private long growth;
  private long nextCheck;
  private long leastGrowth;
  private int ticks;
  private int newcomers;
  private boolean balancing;

  EventLoopResourceBudget(ResourceBudget shared) {
    this.shared = shared;
  }

  /** Names who speaks for a connection from now on, until it closes. */
  public void track(Channel channel, ResourceHolder holder) {
    TrackedHolder known = tracked.get(channel);
    if (known != null) {
      known.holder = holder;
    } else {
      tracked.put(channel, new TrackedHolder(holder));
      channel.closeFuture().addListener(closed -> onClosed(channel));
    }
    add(holder.heldBytes());
  }

  private void onClosed(Channel channel) {
    TrackedHolder connection = requireNonNull(tracked.get(channel));
    uncount(connection);
    if (connection.evictedBytes < 0) {
      tracked.remove(channel);
    } else {
      // Netty clears the pipeline only once the loop has read from every ready socket.
      channel.eventLoop().execute(() -> tracked.remove(channel));
    }
  }

  /**
   * Decides whether a tracked connection may stay. Past the cap it may if another address holds far
   * more, and one of that address's connections is closed in its place.
   */
  public boolean admitConnection(Channel channel, IpAddress client) {
    TrackedHolder connection = tracked.get(channel);
    if (connection == null) {
      return false;
    }
    boolean full = shared.connections.get() >= shared.limit(Resource.CONNECTIONS);
    boolean admitted = hasMemoryFor(client) && (!full || isLight(client, Resource.CONNECTIONS));
    connection.admission = admitted ? ConnectionCounting.ADMITTED : ConnectionCounting.REFUSED;
    if (admitted) {
      shared.connections.incrementAndGet();
      if (full) {
        shared.displacements.incrementAndGet();
      }
    }
    return admitted;
  }

  /** Whether there are descriptors to spare for telling a refused connection why. */
  public boolean canLinger() {
    return shared.socketsOver(STOP_LINGERING) < 0;
  }

  /** Whether a new request may start. It evicts nothing, so any step may ask. */
  public boolean admitRequest(IpAddress client, long bytes) {
    add(bytes);
    return hasMemoryFor(client) && (shared.socketsOver(SHORT) < 0 || hasSocketFor(client));
  }

  /** Idle connections to servers are as good as free: a request reuses one, or it is closed. */
  private boolean hasSocketFor(IpAddress client) {
    if (ticks > 0) {
      evictionRequested = true;
    }
    return isLight(client, Resource.DESCRIPTORS)
        || shared.socketsOver(SHORT) < shared.pooledSockets();
  }

  /** Whether memory that is only nice to have should be given up. */
  public boolean isShortOfMemory() {
    return shared.memoryLoad > ResourceBudget.MEMORY_TARGET;
  }

  /**
   * Whether a peer may be given so much more flow-control window. A window cannot be taken back, so
   * all of them together get a quarter of the direct memory.
   */
  public boolean reserveWindow(int bytes) {
    if (shared.windowBytes.addAndGet(bytes) <= shared.limit(Resource.DIRECT_MEMORY) / 4) {
      return true;
    }
    releaseWindow(bytes);
    return false;
  }

  public void releaseWindow(int bytes) {
    shared.windowBytes.addAndGet(-bytes);
  }

  /**
   * Whether a response may have a compressor. Their memory is native, and so comes on top of a full
   * heap. All of them together get an eighth of the budget, and the second half of that is not for
   * the addresses that hold the most.
   */
  public boolean reserveCompressor(IpAddress client, int bytes) {
    long cap = compressorCap();
    long total = shared.compressorBytes.addAndGet(bytes);
    if (!isShortOfMemory()
        && (total <= cap / 2 || (total <= cap && isLight(client, Resource.MEMORY)))) {
      return true;
    }
    releaseCompressor(bytes);
    return false;
  }

  /** Whether compressors hold so much that new ones should be of the smallest kind. */
  public boolean areCompressorsScarce() {
    return shared.compressorBytes.get() > compressorCap() / 4;
  }

  private long compressorCap() {
    return shared.limit(Resource.MEMORY) / 8;
  }

  public void releaseCompressor(int bytes) {
    shared.compressorBytes.addAndGet(-bytes);
  }

  /** Notes that so much more may be held. */
  public void add(long bytes) {
    growth += bytes;
  }

  /**
   * Notes a read, and evicts if memory has run short. The reader itself may be evicted, so it must
   * call this before it looks at its own state.
   */
  public void beforeRead(int bytes) {
    growth += (long) HELD_PER_BYTE_READ * bytes;
    if (evictionRequested) {
      balance();
    } else if (growth >= nextCheck) {
      nextCheck = growth + Math.min(BYTES_BETWEEN_CHECKS, leastGrowth);
      unmeasuredBytes = growth;
      if ((growth >= leastGrowth && shared.mayBeOverMemory())
          || shared.directLoad() > 1
          || shared.socketsOver(EVICT_BUSY) > 0) {
        balance();
      }
    }
  }

  /** The loop calls this about 60 times a second. */
  public void tick() {
    if (evictionRequested || ++ticks >= (isShort() ? TICKS_WHILE_SHORT : TICKS_AT_REST)) {
      balance();
    }
  }

  /** Has it evict its part at its next read or tick. Any thread may call this. */
  void requestEviction() {
    evictionRequested = true;
  }

  long measuredBytes() {
    return measuredBytes;
  }

  long unmeasuredBytes() {
    return unmeasuredBytes;
  }

  int pooledSockets() {
    return pooledSockets;
  }

  long closingBytes() {
    return closingBytes;
  }

  ClientResourceUsage clientUsage() {
    return clientUsage;
  }

  private boolean isShort() {
    return shared.memoryLoad > 1 || shared.displacements.get() > 0 || shared.socketsOver(SHORT) > 0;
  }

  private boolean hasMemoryFor(IpAddress client) {
    double load = shared.memoryLoad;
    return load < ResourceBudget.REFUSE_HEAVY_CLIENTS
        || (load < ResourceBudget.REFUSE_ALL && isLight(client, Resource.MEMORY));
  }

  private boolean isLight(IpAddress client, Resource resource) {
    if (clientUsage == ClientResourceUsage.NONE
        || ++newcomers * HOLDERS_PER_NEWCOMER >= tracked.size()) {
      publish(holdings());
    }
    return everywhere.isLight(client.clientNetwork(), resource);
  }

  private void balance() {
    if (balancing) {
      return;
    }
    balancing = true;
    boolean wasRequested = evictionRequested;
    evictionRequested = false;
    try {
      measureMemory();
      if (isShort()) {
        evict();
        measureMemory();
        if (shared.memoryLoad > 1 && !wasRequested) {
          shared.requestEvictionElsewhere(this);
        }
      } else if (ticks >= TICKS_AT_REST && isOverHalf()) {
        // Other loops need to know who holds what here before they can evict fairly.
        publish(holdings());
      } else if (ticks >= TICKS_AT_REST) {
        pooledSockets = 0;
        clientUsage = ClientResourceUsage.NONE;
        everywhere = ClientResourceUsage.NONE;
      }
    } finally {
      balancing = false;
      ticks = ticks >= TICKS_AT_REST || isShort() ? 0 : ticks;
    }
  }

  private boolean isOverHalf() {
    return shared.memoryLoad > 0.5
        || shared.socketsOver(50) > 0
        || 2L * shared.connections.get() > shared.limit(Resource.CONNECTIONS);
  }

  private void measureMemory() {
    long[] bytes = {0};
    long closing = 0;
    Consumer<ResourceHolder> adder = holder -> bytes[0] += holder.heldBytes();
    for (TrackedHolder connection : tracked.values()) {
      if (connection.evictedBytes >= 0) {
        closing += connection.evictedBytes;
      } else {
        adder.accept(connection.holder);
        connection.holder.forEachStream(adder);
      }
    }
    measuredBytes = bytes[0];
    closingBytes = closing;
    long limit = shared.connectionByteLimit();
    long used = shared.connectionBytes();
    shared.memoryLoad = Math.max((double) used / (double) limit, shared.directLoad());
    // Close to the limit, this bounds both the cost of measuring and the overshoot.
    leastGrowth = limit / 16 / shared.loops();
    growth = 0;
    unmeasuredBytes = 0;
    nextCheck = Math.min(BYTES_BETWEEN_CHECKS, leastGrowth);
  }

  private void evict() {
    double load = shared.memoryLoad;
    if (load > 1) {
      long used = shared.connectionBytes();
      Resource scarce =
          used > shared.connectionByteLimit() ? Resource.MEMORY : Resource.DIRECT_MEMORY;
      evict(scarce, (long) (used * (1 - ResourceBudget.MEMORY_TARGET / load)), holding -> true);
    }
    evict(Resource.CONNECTIONS, shared.displacements.get(), holding -> true);
    if (shared.socketsOver(SHORT) > 0) {
      int excess = shared.socketsOver(IDLE_TARGET);
      int beyondIdle = shared.socketsOver(EVICT_BUSY);
      beyondIdle -= evict(Resource.DESCRIPTORS, excess, HeldResources::isIdle);
      evict(Resource.DESCRIPTORS, beyondIdle, holding -> true);
    }
    publish(holdings());
  }

  private int evict(Resource resource, long excess, Predicate<HeldResources> eligible) {
    if (excess <= 0) {
      return 0;
    }
    List<HeldResources> holdings = holdings();
    publish(holdings);
    List<HeldResources> chosen =
        EvictionPlan.choose(
            holdings.stream().filter(eligible).toList(), everywhere, resource, excess);
    shared.evicted(resource, chosen);
    chosen.forEach(holding -> holding.eviction().run());
    return chosen.size();
  }

  private void publish(List<HeldResources> holdings) {
    pooledSockets =
        holdings.stream()
            .filter(each -> each.client() == null)
            .mapToInt(HeldResources::sockets)
            .sum();
    clientUsage = ClientResourceUsage.of(holdings);
    everywhere = shared.clientUsage();
    newcomers = 0;
  }

  private List<HeldResources> holdings() {
    List<HeldResources> holdings = new ArrayList<>(tracked.size());
    Consumer<ResourceHolder> streams =
        stream -> holdings.add(holding(stream, ConnectionCounting.UNCOUNTED, stream::evict));
    for (TrackedHolder connection : tracked.values()) {
      if (connection.evictedBytes < 0) {
        holdings.add(holding(connection.holder, connection.admission, () -> close(connection)));
        connection.holder.forEachStream(streams);
      }
    }
    return holdings;
  }

  private static HeldResources holding(
      ResourceHolder holder, ConnectionCounting admission, Runnable eviction) {
    IpAddress client = holder.client();
    return new HeldResources(
        client == null ? null : client.clientNetwork(),
        holder.heldBytes(),
        admission == ConnectionCounting.ADMITTED ? 1 : 0,
        holder.heldSockets(),
        admission == ConnectionCounting.REFUSED ? Long.MIN_VALUE : holder.idleSince(),
        eviction);
  }

  private void close(TrackedHolder connection) {
    connection.evictedBytes = connection.holder.heldBytes();
    uncount(connection);
    connection.holder.evict();
  }

  private void uncount(TrackedHolder connection) {
    if (connection.admission == ConnectionCounting.ADMITTED) {
      connection.admission = ConnectionCounting.UNCOUNTED;
      shared.connectionEnded();
    }
  }
}
