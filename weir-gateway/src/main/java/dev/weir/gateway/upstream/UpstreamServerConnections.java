package dev.weir.gateway.upstream;

import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.gateway.transport.WorkerEventLoopGroup;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;

/** The connections to one server under one set of TLS settings, in a pool for each loop. */
final class UpstreamServerConnections {
  final WorkerEventLoopGroup loops;
  final ConnectionCap cap;
  final IdleTimeoutEstimate idleTimeout = new IdleTimeoutEstimate();
  private final Supplier<ConnectAttempt.ConnectTarget> target;

  /** Each loop makes its own, which keeps two loops' pools off one cache line. */
  private final AtomicReferenceArray<ConnectionPool> pools;

  private volatile boolean retired;

  UpstreamServerConnections(
      WorkerEventLoopGroup loops,
      ConnectionCap cap,
      Supplier<ConnectAttempt.ConnectTarget> target) {
    this.loops = loops;
    this.cap = cap;
    this.target = target;
    this.pools = new AtomicReferenceArray<>(loops.count());
  }

  ConnectAttempt.ConnectTarget target() {
    return target.get();
  }

  ConnectionPool pool(WorkerEventLoop loop) {
    ConnectionPool pool = pools.get(loop.index());
    if (pool == null) {
      pool = new ConnectionPool(this, loop);
      pools.set(loop.index(), pool);
    }
    return pool;
  }

  int inFlight() {
    int sum = 0;
    for (int i = 0; i < pools.length(); i++) {
      ConnectionPool pool = pools.get(i);
      sum += pool == null ? 0 : pool.leases();
    }
    return sum;
  }

  /** Closes each connection as soon as it is idle. Requests that hold a lease are still served. */
  void retire() {
    retired = true;
    callInSpares();
  }

  boolean isRetired() {
    return retired;
  }

  /** Has every loop give up the idle connections that are wanted elsewhere, or not at all. */
  void callInSpares() {
    for (int i = 0; i < pools.length(); i++) {
      ConnectionPool pool = pools.get(i);
      if (pool != null) {
        pool.offerSpares();
      }
    }
  }
}
