package dev.weir.bench.learning;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.loader.PolicyLoader;
import dev.weir.log.LogException;
import dev.weir.log.LogSource;
import dev.weir.log.MergedLogs;
import dev.weir.replay.ReplayDecision;
import dev.weir.replay.RequestReplayer;
import dev.weir.tune.PolicyTuner;
import dev.weir.tune.TuningCostWeights;
import dev.weir.tune.TuningResult;
import dev.weir.tune.TuningResult.TuningMethod;
import java.io.ByteArrayInputStream;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Counts how often each method of {@code weir tune} wins on generated traffic, and prices each
 * proposal by who really was abusive. The arguments are the first seed and the last.
 */
public final class TuneTrial {
  private static final double SECONDS = 2 * 3600;
  private static final long BUDGET = 2_000_000;
  private static final double VISITS_A_SECOND = 0.05;
  private static final long START_MILLIS = Instant.parse("2025-03-03T00:00:00Z").toEpochMilli();
  private static final TuningCostWeights WEIGHTS = new TuningCostWeights(5, 1, 10);

  private static final Map<String, String> POLICIES =
      Map.of(
          "one loose limit",
          "routes: { all: { limits: { ip: { per: ip, rate: 1000/min } } } }",
          "one tight bucket",
          "routes: { all: { limits: { ip: { per: ip, rate: 20/min, burst: 5 } } } }",
          "five buckets",
          """
          routes:
            login:    { path: /login,       limits: { ip: { per: ip, rate: 30/min, burst: 30 } } }
            search:   { path: /search,      limits: { ip: { per: ip, rate: 30/min, burst: 5 } } }
            products: { path: /products/**, limits: { ip: { per: ip, rate: 300/min, burst: 50 } } }
            api:      { path: /api/**,      limits: { ip: { per: ip, rate: 30/min, burst: 10 } } }
            rest:     { path: /**,          limits: { ip: { per: ip, rate: 100/min, burst: 100 } } }
          """);

  private final List<TrafficRecorder.RecordedRequest> hits;
  private final byte[] log;

  private TuneTrial(long seed) {
    TrafficRecorder stage = new TrafficRecorder(seed, SECONDS);
    new OrdinaryClients(stage).play(at -> VISITS_A_SECOND, 1);
    for (Attack attack : KnownAttacks.values()) {
      attack.play(stage, stage.between(0, 0.5) * SECONDS);
      attack.play(stage, stage.between(0.7, 0.95) * SECONDS);
    }
    hits = stage.inOrder();
    StringBuilder lines = new StringBuilder();
    for (TrafficRecorder.RecordedRequest hit : hits) {
      Instant time = Instant.ofEpochMilli(START_MILLIS + (long) (hit.at() * 1000));
      lines.append(
          "%s - - [%s] \"%s %s HTTP/1.1\" %s 0\n"
              .formatted(hit.address(), time, hit.method(), hit.path(), hit.status()));
    }
    log = lines.toString().getBytes(UTF_8);
  }

  public static void main(String[] args) throws LogException {
    if (args.length != 2) {
      System.err.println("Usage: scripts/bench-tune FIRST_SEED LAST_SEED");
      System.exit(2);
    }
    System.out.println("policy,seed,requests,given,grid,learner,truly given,truly proposed");
    for (long seed = Long.parseLong(args[0]); seed <= Long.parseLong(args[1]); seed++) {
      TuneTrial trial = new TuneTrial(seed);
      for (Map.Entry<String, String> policy : new TreeMap<>(POLICIES).entrySet()) {
        TuningResult tuning =
            PolicyTuner.tune(
                PolicyLoader.loadOwn(policy.getValue()),
                trial.logs(),
                new PolicyTuner.TuningOptions(WEIGHTS, null, BUDGET, seed));
        System.out.printf(
            Locale.ROOT,
            "%s,%d,%d,%.0f,%.0f,%.0f,%.0f,%.0f%n",
            policy.getKey(),
            seed,
            trial.hits.size(),
            tuning.laterCost(TuningMethod.GIVEN),
            tuning.laterCost(TuningMethod.GRID),
            tuning.laterCost(TuningMethod.LEARNER),
            trial.trueCost(policy.getValue(), tuning.laterFrom()),
            trial.trueCost(tuning.proposal(), tuning.laterFrom()));
      }
    }
  }

  private MergedLogs logs() throws LogException {
    return new MergedLogs(
        List.of(new LogSource("generated", new ByteArrayInputStream(log))), Set.of(), null);
  }

  private double trueCost(String policy, Instant from) throws LogException {
    double[] cost = {0};
    MergedLogs logs = logs();
    RequestReplayer judge =
        new RequestReplayer(
            PolicyLoader.loadOwn(policy).policy(),
            logs,
            judged -> {
              boolean abusive = hits.get((int) judged.entry().line() - 1).abusive();
              boolean admitted = judged.decision() == ReplayDecision.ALLOWED;
              if (judged.entry().epochMillis() >= from.toEpochMilli() && abusive == admitted) {
                cost[0] += abusive ? WEIGHTS.abuse() : WEIGHTS.refusal();
              }
            });
    logs.forEach(judge::arrive);
    judge.drain();
    return cost[0];
  }
}
