package dev.weir.replay;

import static dev.weir.report.ReportValueFormatter.format;

import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.limit.CompiledLimit;
import dev.weir.engine.limit.CompiledLimit.LimitOutcome;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.explain.SettingFormatter;
import dev.weir.log.LogEntry;
import dev.weir.policy.Fallback;
import dev.weir.scale.learn.LearnedRate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Gathers what a replay's figures leave out or may get wrong, and puts it into words. */
final class ReplayCaveats {
  private static final int MOST_WARNINGS = 40;

  private final List<String> leftOut;
  private final boolean readsKeys;
  private final boolean hasDurations;
  private final List<String> warnings = new ArrayList<>();
  private final Set<String> seeds = new HashSet<>();
  private final Set<CompiledRoute> unsureFallbacks = new LinkedHashSet<>();
  private long unsaidWarnings;
  private boolean hasFractions;
  private boolean hasNames;

  /** Requests let through whose end matters, and which never reached the upstream in the log. */
  long withoutResponse;

  /** Requests that could not be held for their durations. */
  long endedEarly;

  ReplayCaveats(ReplayablePolicy replayable, boolean hasDurations) {
    this.leftOut = replayable.notes();
    this.readsKeys = replayable.inputs().anyKey();
    this.hasDurations = hasDurations;
  }

  void engineSaid(String warning) {
    if (warning.startsWith("the breaker of route ")) {
      return; // The report lists these with their times.
    }
    if (warnings.size() < MOST_WARNINGS) {
      warnings.add(warning);
    } else {
      unsaidWarnings++;
    }
  }

  void arrived(LogEntry entry) {
    hasFractions |= entry.epochMillis() % 1000 != 0;
    hasNames |= entry.peerName() != null;
    if (readsKeys && seeds.size() < 2) {
      String seed = entry.recorded() == null ? "" : entry.recorded().seed();
      if (seed != null) {
        seeds.add(seed);
      }
    }
  }

  void fellBack(CompiledRoute route, Fallback first) {
    if (!(first instanceof Fallback.Fixed) && !route.route().limits().isEmpty()) {
      unsureFallbacks.add(route);
    }
  }

  List<String> notes(CompiledPolicy compiled) {
    List<String> notes = new ArrayList<>(leftOut);
    notes.addAll(warnings);
    if (unsaidWarnings > 0) {
      notes.add(format("%,d more changes like these are not listed", unsaidWarnings));
    }
    compiled.limits().forEach(limit -> addFor(limit, notes));
    for (CompiledRoute route : unsureFallbacks) {
      notes.add(
          "the log cannot say whether the fallbacks of route %s would have succeeded, so the requests that reached them keep their charges"
              .formatted(route.route().name()));
    }
    if (withoutResponse > 0) {
      notes.add(
          format(
              "the gateway that wrote the log responded to %,d of the allowed requests itself, so the upstream's status and time are unknown: they end at once, and no breaker counts them",
              withoutResponse));
    }
    if (endedEarly > 0) {
      notes.add(
          format(
              "too many requests were open at once to remember, so %,d ended early, and in_flight may refuse more than shown",
              endedEarly));
    }
    if (seeds.size() > 1) {
      notes.add(
          "keys are not all hashed under one secret, so a client counts separately under each; access_log.secret keeps them the same across restarts and nodes");
    }
    if (hasNames) {
      notes.add("some clients are logged by name: each name is one ip, and satisfies no ips");
    }
    return notes;
  }

  private void addFor(CompiledLimit limit, List<String> notes) {
    String name = limit.limit().fullName();
    if (limit.limit().surge() != null) {
      notes.add(
          "the surge of limit %s judges the upstream by the logged statuses %salone"
              .formatted(name, hasDurations ? "and durations " : ""));
    }
    LearnedRate learned = limit.learned();
    if (learned != null) {
      String rate = SettingFormatter.rate(learned.rate(), limit.limit().algorithm());
      notes.add(
          learned.isFollowing()
              ? "limit %s learned its rate as the log went on, without state_dir, and ended at %s"
                  .formatted(name, rate)
              : "limit %s has too little history to learn from, and ended at its written rate"
                  .formatted(name));
    }
    if (limit.overflowed() > 0) {
      notes.add("limit " + name + " saw more keys than max_keys, so some shared counters");
    }
    boolean refused =
        limit.decisions(LimitOutcome.REFUSED) + limit.decisions(LimitOutcome.SHADOW_REFUSED) > 0;
    if (!hasFractions && refused && limit.limit().isFinerThanASecond()) {
      notes.add(
          "limit %s may refuse less than shown: the log has whole seconds, so each second's requests seem to come at once"
              .formatted(name));
    }
  }
}
