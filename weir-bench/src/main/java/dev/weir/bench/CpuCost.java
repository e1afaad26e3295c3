package dev.weir.bench;

import dev.weir.bench.ProcessStats.CpuTime;
import java.io.IOException;

/** What one round of peak load cost. Every figure in microseconds is for one request. */
record CpuCost(
    double userMicros, double kernelMicros, BenchRedis.RedisWork redis, LoadResult load) {
  /** Leases end while a gateway waits for its turn, so this lets them grow back first. */
  static CpuCost steady(BenchEnvironment lab, ServerProcess server, Workload work)
      throws IOException, InterruptedException {
    if (work.rules().sharing() == BenchLimits.LimitStorage.LEASED) {
      lab.load(server, work);
    }
    return of(lab, server, work);
  }

  static CpuCost of(BenchEnvironment lab, ServerProcess server, Workload work)
      throws IOException, InterruptedException {
    BenchRedis.RedisWork redisBefore = server.redisUsage();
    CpuTime before = server.cpu();
    LoadResult load = lab.load(server, work);
    CpuTime after = server.cpu();
    lab.tidy(server);
    BenchRedis.RedisWork redis = server.redisUsage().since(redisBefore);
    if (work.rules().isShared() && !redis.accountsFor(load.requests(), work.rules().sharing())) {
      throw server.failure("did not put " + load.requests() + " requests to Redis: " + redis);
    }
    return new CpuCost(
        (double) (after.userMicros() - before.userMicros()) / load.requests(),
        (double) (after.kernelMicros() - before.kernelMicros()) / load.requests(),
        redis,
        load);
  }

  double micros() {
    return gatewayMicros() + redisMicros();
  }

  double gatewayMicros() {
    return userMicros + kernelMicros;
  }

  double redisMicros() {
    return redis.cpuMicros() / load.requests();
  }

  double redisCalls() {
    return redis.scripts() / load.requests();
  }

  double redisWrites() {
    return redis.writes() / load.requests();
  }

  double perSecond() {
    return load.perSecond();
  }

  double p99Millis() {
    return load.p99Micros() / 1e3;
  }
}
