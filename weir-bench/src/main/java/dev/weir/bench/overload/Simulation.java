package dev.weir.bench.overload;

import dev.weir.bench.overload.SimulatedLimiter.SimulatedOutcome;
import dev.weir.schedule.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** One scenario under one contender. Calls arrive at random, whatever became of earlier ones. */
final class Simulation {
  private static final double TIMEOUT_SECONDS = 5;
  private static final int CLIENTS = 1000;

  /** So few are important that, at ten times the capacity, they alone take half of it. */
  private static final double IMPORTANT_SHARE = 0.05;

  private static final int CLOCK_SKEW_MILLIS = 20;

  private final Scenario scenario;
  private final SimulationClock time = new SimulationClock();
  private final SplittableRandom random;
  private final List<SimulatedLimiter> gateways = new ArrayList<>();
  private final SimulatedBackend backend;
  private final SimulationScore score;
  private ScenarioState world;

  private Simulation(Scenario scenario, LimiterKind contender, long seed) {
    this.scenario = scenario;
    this.random = new SplittableRandom(seed);
    this.score = new SimulationScore(scenario.seconds());
    this.world = scenario.at(0);
    this.backend = new SimulatedBackend(time, world);
    long epochMillis = random.nextLong(1L << 40);
    for (int i = 0; i < scenario.gateways(); i++) {
      long skew = random.nextInt(CLOCK_SKEW_MILLIS);
      gateways.add(contender.maker().make(time, epochMillis + skew, random.nextLong()));
    }
  }

  static SimulationScore run(Scenario scenario, LimiterKind contender, long seed) {
    Simulation simulation = new Simulation(scenario, contender, seed);
    simulation.tick(0);
    simulation.arrive();
    simulation.time.runFor(scenario.seconds());
    return simulation.score;
  }

  private void tick(int second) {
    world = scenario.at(second);
    backend.enter(world);
    double served = Math.min(world.demand, world.capacity()) * (1 - world.errorShare);
    score.possible[second] = world.hung ? 0 : served;
    score.limit[second] = gateways.stream().mapToInt(SimulatedLimiter::limit).sum();
    time.after(1, () -> tick(second + 1));
  }

  private void arrive() {
    time.after(random.nextExponential() / world.demand, this::arrive);
    boolean quick = random.nextDouble() < world.quickShare;
    double scatter = Math.exp(world.spread * (random.nextGaussian() - world.spread / 2));
    SimulatedCall call =
        new SimulatedCall(
            time.nanos(),
            random.nextInt(CLIENTS),
            random.nextDouble() < IMPORTANT_SHARE,
            quick && world.quickRoute,
            (quick ? ScenarioState.QUICK_SECONDS : world.meanSeconds) * scatter,
            random.nextDouble() < world.errorShare);
    int important = call.important() && !world.hung ? 1 : 0;
    score.important += important;
    gateways
        .get(random.nextInt(gateways.size()))
        .offer(
            call,
            report -> new ForwardedCall(call, report).send(),
            () -> {
              score.shed++;
              score.importantShed += important;
            });
  }

  private final class ForwardedCall {
    private final SimulatedCall call;
    private final Consumer<SimulatedOutcome> report;
    private boolean ended;

    ForwardedCall(SimulatedCall call, Consumer<SimulatedOutcome> report) {
      this.call = call;
      this.report = report;
    }

    void send() {
      Scheduler.ScheduledTask timeout =
          time.after(TIMEOUT_SECONDS, () -> end(SimulatedOutcome.TIMED_OUT));
      backend.take(
          call,
          () -> {
            timeout.cancel();
            end(call.fails() ? SimulatedOutcome.FAILED : SimulatedOutcome.SUCCEEDED);
          });
    }

    private void end(SimulatedOutcome end) {
      if (!ended) {
        ended = true;
        if (end == SimulatedOutcome.SUCCEEDED) {
          score.answered(call, time.nanos());
        }
        report.accept(end);
      }
    }
  }
}
