package dev.weir.bench.learning;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.forecast.TimeSeries;
import dev.weir.loader.PolicyLoader;
import dev.weir.log.LogEntry;
import dev.weir.log.LogException;
import dev.weir.log.LogSource;
import dev.weir.log.MergedLogs;
import dev.weir.replay.RequestReplayer;
import java.io.ByteArrayInputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;

/** Some days of a generated shop's log, in which it is known which requests are abuse. */
final class GeneratedTraffic {
  private static final double MEAN_VISITS_A_SECOND = 0.08;
  private static final int DAYS_OF_HISTORY = 10;
  private static final int ATTACKS_A_DAY = 5;

  /** The first attack comes no sooner, so that a detector has seen ordinary callers. */
  private static final double CALM_SECONDS = 3600;

  /** What a policy did. */
  record PolicyScore(long wronglyRefused, long abuseAdmitted) {}

  private final TimeSeries series;
  private final int first;
  private final double scale;
  private final List<TrafficRecorder.RecordedRequest> hits;
  private final MergedLogs logs;
  private final List<LogEntry> entries = new ArrayList<>();

  /** The seed chooses the stretch of the series, the callers and the attacks, which take turns. */
  GeneratedTraffic(TimeSeries series, int days, List<? extends Attack> attacks, long seed)
      throws LogException {
    this.series = series;
    int perDay = (int) (OrdinaryClients.DAY * 1000 / series.stepMillis());
    int latest = series.size() / perDay - days;
    first =
        perDay * new SplittableRandom(seed).nextInt(Math.min(DAYS_OF_HISTORY, latest), latest + 1);
    scale =
        MEAN_VISITS_A_SECOND
            / Arrays.stream(series.values()).filter(Double::isFinite).average().orElseThrow();
    TrafficRecorder stage = new TrafficRecorder(seed, days * OrdinaryClients.DAY);
    new OrdinaryClients(stage)
        .play(at -> visits(first + (int) (at * 1000 / series.stepMillis())), days);
    for (int i = 0; i < days * ATTACKS_A_DAY && !attacks.isEmpty(); i++) {
      double start = stage.between(CALM_SECONDS, days * OrdinaryClients.DAY - CALM_SECONDS);
      attacks.get(i % attacks.size()).play(stage, start);
    }
    hits = stage.inOrder();
    LogSource log = new LogSource("generated", new ByteArrayInputStream(log().getBytes(UTF_8)));
    logs = new MergedLogs(List.of(log), Set.of(), null);
    logs.forEach(entries::add);
  }

  /** A gap in the series has the mean. */
  private double visits(int step) {
    double value = series.value(step);
    return Double.isNaN(value) ? MEAN_VISITS_A_SECOND : scale * value;
  }

  String log() {
    StringBuilder log = new StringBuilder();
    for (TrafficRecorder.RecordedRequest hit : hits) {
      log.append(hit.address()).append(" - - [");
      log.append(Instant.ofEpochMilli(series.millisAt(first) + (long) (1000 * hit.at())));
      log.append("] \"").append(hit.method()).append(' ').append(hit.path());
      log.append(" HTTP/1.1\" ").append(hit.status()).append(" 0\n");
    }
    return log.toString();
  }

  /** The series before this stretch, as ordinary requests a minute. */
  String history() {
    StringBuilder csv = new StringBuilder();
    for (int step = 0; step < first; step++) {
      double perMinute = 60 * visits(step) * OrdinaryClients.REQUESTS_A_VISIT;
      csv.append(Instant.ofEpochMilli(series.millisAt(step))).append(',');
      csv.append(Math.round(perMinute)).append('\n');
    }
    return csv.toString();
  }

  long count(boolean abusive) {
    return hits.stream().filter(hit -> hit.abusive() == abusive).count();
  }

  /** Replays the log under these top-level settings. */
  PolicyScore under(String settings) {
    String text = settings + "\nroutes: { all: { path: /** } }";
    long[] wrong = new long[2];
    RequestReplayer judge =
        new RequestReplayer(
            PolicyLoader.loadOwn(text).policy(),
            logs,
            judged -> {
              boolean abusive = hits.get((int) judged.entry().line() - 1).abusive();
              wrong[abusive ? 1 : 0] += judged.decision().isRefusal() == abusive ? 0 : 1;
            });
    entries.forEach(judge::arrive);
    judge.drain();
    return new PolicyScore(wrong[0], wrong[1]);
  }
}
