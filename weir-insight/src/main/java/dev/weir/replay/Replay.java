package dev.weir.replay;

import dev.weir.log.LogException;
import dev.weir.log.LogField;
import dev.weir.log.LogSource;
import dev.weir.log.Logs;
import dev.weir.log.Skip;
import dev.weir.policy.Policy;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One pass over logs, under a policy and perhaps another to compare it with. */
public final class Replay {
  /** A policy, and what a report calls it. */
  public record Named(String name, Policy policy) {}

  private final Named subject;
  private final @Nullable Named against;
  private final boolean charted;

  /**
   * A replay of one policy.
   *
   * @param against the policy from which its gains and losses are counted
   * @param charted whether to keep the counts over time that {@link Report#toHtml} draws
   */
  public Replay(Named subject, @Nullable Named against, boolean charted) {
    this.subject = subject;
    this.against = against;
    this.charted = charted;
  }

  /**
   * Replays logs, given in any order.
   *
   * @param host the host of each line that names none
   * @throws LogException if one of them is no log at all
   */
  public static Report run(Policy policy, List<LogSource> sources, @Nullable String host)
      throws LogException {
    return run(policy, new Logs(sources, Judge.fieldsWanted(policy), host));
  }

  /** Reads logs that keep the {@link Judge#fieldsWanted} to their ends. */
  public static Report run(Policy policy, Logs logs) {
    return new Replay(new Named("the policy", policy), null, false).over(logs);
  }

  /** The headers that the logs must keep. */
  public Set<LogField> fieldsWanted() {
    Set<LogField> fields = EnumSet.noneOf(LogField.class);
    fields.addAll(Judge.fieldsWanted(subject.policy));
    if (against != null) {
      fields.addAll(Judge.fieldsWanted(against.policy));
    }
    return fields;
  }

  /** Reads the logs to their ends. */
  public Report over(Logs logs) {
    History history = charted ? new History() : null;
    Differences differences = against == null ? null : new Differences(history);
    Ledger ledger =
        new Ledger(
            subject,
            logs,
            judged -> {
              skipIfUnjudged(judged, logs);
              if (history != null) {
                history.add(judged);
              }
              if (differences != null) {
                differences.underSubject(judged);
              }
            });
    Ledger other =
        against == null || differences == null
            ? null
            : new Ledger(against, logs, differences::underOther);
    logs.forEach(
        entry -> {
          if (history != null) {
            history.reach(entry.epochMillis());
          }
          ledger.judge.arrive(entry);
          if (other != null) {
            other.judge.arrive(entry);
          }
        });
    ledger.judge.drain();
    if (other == null || differences == null) {
      return ledger.report(null, history);
    }
    other.judge.drain();
    return ledger.report(differences.comparison(other.report(null, null)), history);
  }

  private static void skipIfUnjudged(Judgement judged, Logs logs) {
    if (!judged.ruling().isJudged()) {
      Skip cause = judged.ruling() == Ruling.BAD_TARGET ? Skip.BAD_TARGET : Skip.NO_FIELD;
      logs.skipped().add(judged.entry(), cause);
    }
  }
}
