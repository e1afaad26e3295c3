package dev.weir.bench;

import dev.weir.bench.Proc.Cpu;
import java.io.IOException;

/** What one round of peak load cost. Every figure in microseconds is for one request. */
record Cost(double userMicros, double kernelMicros, Redis.Usage redis, Load load) {
  static Cost of(Lab lab, Server server, Workload work) throws IOException, InterruptedException {
    Redis.Usage redisBefore = server.redisUsage();
    Cpu before = server.cpu();
    Load load = lab.load(server, work);
    Cpu after = server.cpu();
    lab.tidy(server);
    Redis.Usage redis = server.redisUsage().since(redisBefore);
    if (work.rules().isShared() && !redis.accountsFor(load.requests(), work.rules().sharing())) {
      throw server.failure("did not put " + load.requests() + " requests to Redis: " + redis);
    }
    return new Cost(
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
