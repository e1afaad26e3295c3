package dev.weir.replay;

import dev.weir.log.LogException;
import dev.weir.log.LogField;
import dev.weir.log.LogLineSkipReason;
import dev.weir.log.LogSource;
import dev.weir.log.MergedLogs;
import dev.weir.policy.Policy;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One pass over logs, under a policy and perhaps another to compare it with. */
public final class Replay {
  /** A policy, and what a report calls it. */
  public record NamedPolicy(String name, Policy policy) {}

  private final NamedPolicy subject;
  private final @Nullable NamedPolicy against;
  private final boolean charted;

  /**
   * A replay of one policy.
   *
   * @param against the policy from which its gains and losses are counted
   * @param charted whether to keep the counts over time that {@link ReplayReport#toHtml} draws
   */
  public Replay(NamedPolicy subject, @Nullable NamedPolicy against, boolean charted) {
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
  public static ReplayReport run(Policy policy, List<LogSource> sources, @Nullable String host)
      throws LogException {
    return run(policy, new MergedLogs(sources, RequestReplayer.fieldsWanted(policy), host));
  }

  /** Reads logs that keep the {@link RequestReplayer#fieldsWanted} to their ends. */
  public static ReplayReport run(Policy policy, MergedLogs logs) {
    return new Replay(new NamedPolicy("the policy", policy), null, false).over(logs);
  }

  /** The headers that the logs must keep. */
  public Set<LogField> fieldsWanted() {
    Set<LogField> fields = EnumSet.noneOf(LogField.class);
    fields.addAll(RequestReplayer.fieldsWanted(subject.policy));
    if (against != null) {
      fields.addAll(RequestReplayer.fieldsWanted(against.policy));
    }
    return fields;
  }

  /** Reads the logs to their ends. */
  public ReplayReport over(MergedLogs logs) {
    ReplayTimeline history = charted ? new ReplayTimeline() : null;
    DecisionDiffCounter differences = against == null ? null : new DecisionDiffCounter(history);
    ReplayCounters ledger =
        new ReplayCounters(
            subject,
            logs,
            evaluated -> {
              skipIfUndecided(evaluated, logs);
              if (history != null) {
                history.add(evaluated);
              }
              if (differences != null) {
                differences.underSubject(evaluated);
              }
            });
    ReplayCounters other =
        against == null || differences == null
            ? null
            : new ReplayCounters(against, logs, differences::underOther);
    logs.forEach(
        entry -> {
          if (history != null) {
            history.reach(entry.epochMillis());
          }
          ledger.evaluate.arrive(entry);
          if (other != null) {
            other.evaluate.arrive(entry);
          }
        });
    ledger.evaluate.drain();
    if (other == null || differences == null) {
      return ledger.report(null, history);
    }
    other.evaluate.drain();
    return ledger.report(differences.comparison(other.report(null, null)), history);
  }

  private static void skipIfUndecided(ReplayedRequest evaluated, MergedLogs logs) {
    if (!evaluated.decision().isDecided()) {
      LogLineSkipReason cause =
          evaluated.decision() == ReplayDecision.BAD_TARGET
              ? LogLineSkipReason.BAD_TARGET
              : LogLineSkipReason.NO_FIELD;
      logs.skipped().add(evaluated.entry(), cause);
    }
  }
}
