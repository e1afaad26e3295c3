package dev.weir.bench.overload;

import java.util.List;
import java.util.function.Consumer;

/**
 * What callers and a backend do over time.
 *
 * @param script sets the state of the world for each second
 */
record Scenario(String name, int seconds, int gateways, Consumer<ScenarioState> script) {
  private static final int HOUR = 3600;

  ScenarioState at(int second) {
    ScenarioState world = new ScenarioState(second);
    script.accept(world);
    return world;
  }

  Scenario cutTo(int most) {
    return new Scenario(name, Math.min(seconds, most), gateways, script);
  }

  static Scenario named(String name) {
    return ALL.stream().filter(each -> each.name.equals(name)).findFirst().orElseThrow();
  }

  static final List<Scenario> ALL =
      List.of(
          one("half load", 300, world -> world.load(0.5)),
          one(
              "half load, 200 ms pauses",
              300,
              world -> {
                world.load(0.5);
                world.pauseSeconds = world.second % 5 == 4 ? 0.2 : 0;
              }),
          one(
              "half load, slow calls, cold start",
              300,
              world -> {
                world.spread = 0.8;
                shape(world, 400, 0.6, 0.5);
              }),
          one(
              "light load, 5× slower",
              120,
              world -> {
                world.workers = 200;
                world.demand = 400;
                world.meanSeconds *= world.second >= 60 ? 5 : 1;
              }),
          one("1.2× for an hour", HOUR, world -> world.load(1.2)),
          one("3× for an hour", HOUR, world -> world.load(3)),
          one("10× for an hour", HOUR, world -> world.load(10)),
          one(
              "capacity halved and restored",
              240,
              world -> {
                world.load(3);
                world.workers = world.during(80, 160) ? 10 : 20;
              }),
          one(
              "lasting slowdown",
              240,
              world -> {
                world.load(1.5);
                world.meanSeconds *= world.second >= 80 ? 3 : 1;
              }),
          one("shifting mix, two routes", 240, world -> mix(world, true)),
          one("shifting mix, one route", 240, world -> mix(world, false)),
          one(
              "only timeouts",
              240,
              world -> {
                world.load(0.8);
                world.hung = world.during(60, 150);
              }),
          one(
              "fast errors",
              240,
              world -> {
                world.load(3);
                world.errorShare = world.during(80, 160) ? 0.5 : 0;
              }),
          one(
              "collapse under concurrency",
              240,
              world -> {
                world.load(3);
                world.thrashing = 0.25;
              }),
          one(
              "shared processors",
              240,
              world -> {
                world.load(3);
                world.shared = true;
              }),
          cold("overloaded from the start", 120, 20, 0.05, 3),
          cold("1.5× from the start", 30, 20, 0.05, 1.5),
          cold("1.1× from the start, slow calls", 120, 100, 0.5, 1.1),
          new Scenario("five gateways", 600, 5, world -> world.load(3)),
          one("4 slow workers", 600, world -> shape(world, 4, 0.2, 3)),
          one("200 fast workers", 40, world -> shape(world, 200, 0.01, 3)));

  /** The load comes with the first call, so no limiter has seen the backend at ease. */
  static Scenario cold(String name, int seconds, int workers, double meanSeconds, double load) {
    return one(
        name,
        seconds,
        world -> {
          world.workers = workers;
          world.meanSeconds = meanSeconds;
          world.demand = load * world.capacity();
        });
  }

  private static Scenario one(String name, int seconds, Consumer<ScenarioState> script) {
    return new Scenario(name, seconds, 1, script);
  }

  private static void mix(ScenarioState world, boolean quickRoute) {
    world.meanSeconds = 0.2;
    world.quickRoute = quickRoute;
    world.quickShare = world.second / 40 % 2 == 0 ? 0.9 : 0.2;
    world.load(2);
  }

  private static void shape(ScenarioState world, int workers, double meanSeconds, double load) {
    world.workers = workers;
    world.meanSeconds = meanSeconds;
    world.load(load);
  }
}
