package dev.weir.bench.soak;

import java.io.IOException;
import java.util.Random;

/** The faults. Each method causes one, mends it and rests; they run side by side. */
final class Faults {
  private final Site site;
  private final Ledger ledger;
  private final Random random;
  private final long endNanos;

  Faults(Site site, long seed, long endNanos) {
    this.endNanos = endNanos;
    this.site = site;
    this.ledger = site.ledger;
    this.random = new Random(seed);
  }

  void redis() throws InterruptedException {
    pause(15, 40);
    if (isOver()) {
      // A restart now would wipe out any slot that has leaked.
      return;
    }
    ledger.redis.begun().incrementAndGet();
    if (random.nextBoolean()) {
      note("Redis killed");
      site.redis.kill();
      pause(0, 6);
      site.redis.restart();
    } else {
      note("Redis frozen");
      site.redis.freeze();
      pause(1, 6);
      site.redis.thaw();
    }
    ledger.redis.ended().incrementAndGet();
  }

  void broker() throws IOException, InterruptedException {
    pause(30, 60);
    if (isOver()) {
      return;
    }
    note("RabbitMQ killed");
    site.broker.kill();
    pause(0, 5);
    site.broker.start();
  }

  /** The backend behind the breakers and the queue dies most. */
  void backend() throws InterruptedException {
    pause(2, 8);
    String name = random.nextBoolean() ? "FRAIL" : new String[] {"A", "B", "H2"}[random.nextInt(3)];
    note("backend killed");
    ledger.backend(name).begun().incrementAndGet();
    site.backends.get(name).kill();
    ledger.backend(name).ended().incrementAndGet();
    pause(1, 10);
    site.backends.get(name).start();
  }

  void reload() throws IOException, InterruptedException {
    pause(2, 8);
    String policy = Site.policy(1 + random.nextInt(9));
    String text =
        switch (random.nextInt(8)) {
          case 0 -> policy.replace("to: pair", "to: [pair");
          case 1 -> policy.replace("rate: 1/s", "rate: soon");
          case 2 -> policy.replace("timeout: 1s", "timeout: 900ms");
          default -> policy;
        };
    site.gateways.get(random.nextInt(site.gateways.size())).load(text);
  }

  private boolean isOver() {
    return System.nanoTime() >= endNanos;
  }

  private void note(String fault) {
    ledger.count("Faults", fault);
    System.err.println(ledger.seconds() + " s: " + fault);
  }

  private void pause(int leastSeconds, int mostSeconds) throws InterruptedException {
    long left = Math.max(0, (endNanos - System.nanoTime()) / 1_000_000 + 1);
    Thread.sleep(Math.min(left, random.nextInt(leastSeconds * 1000, mostSeconds * 1000)));
  }
}
