package dev.weir.anomalies;

import static dev.weir.report.ReportValueFormatter.format;

import dev.weir.behaviour.AnomalyFinding;
import dev.weir.behaviour.BatchAbuseDetector;
import dev.weir.behaviour.ClientCluster;
import dev.weir.behaviour.ObservedRequest;
import dev.weir.json.StructuredOutput;
import dev.weir.log.LogEntry;
import dev.weir.log.LogLineSkipReason;
import dev.weir.log.MergedLogs;
import dev.weir.policy.Policy;
import dev.weir.replay.ReplayedRequest;
import dev.weir.replay.RequestReplayer;
import dev.weir.request.IpAddress;
import dev.weir.request.RequestTarget;
import java.util.ArrayList;
import java.util.List;

/** The clients that stand out in some logs, and the clusters that the rest fall into. */
public final class AnomalyReport {
  private static final int CLIENTS_IN_TEXT = 12;
  private static final String OWN_MACHINE =
      " is the server itself: a job of its own, or a local proxy, whose clients --policy"
          + " can find if X-Forwarded-For is logged";

  private final BatchAbuseDetector census = new BatchAbuseDetector();
  private final MergedLogs logs;
  private final List<AnomalyFinding> findings;
  private final List<ClientCluster> clusters;
  private long requests;

  /** Reads the logs to their ends. Of the policy, only the way that it finds a client matters. */
  public AnomalyReport(Policy policy, MergedLogs logs, long seed) {
    this.logs = logs;
    RequestReplayer evaluate = new RequestReplayer(policy, logs, this::count);
    logs.forEach(evaluate::arrive);
    evaluate.drain();
    findings = census.findings();
    clusters = census.clusters(seed);
  }

  private void count(ReplayedRequest evaluation) {
    LogEntry entry = evaluation.entry();
    RequestTarget target = RequestTarget.parse(entry.target());
    if (target == null) {
      logs.skipped().add(entry, LogLineSkipReason.BAD_TARGET);
      return;
    }
    requests++;
    census.add(ObservedRequest.of(evaluation.client().toString(), entry, target.path()));
  }

  /** With the first {@code top} findings, and every client of each. */
  public String toJson(int top) {
    return new StructuredOutput()
        .with("lines", logs.lines())
        .with("skipped", logs.skipped().total())
        .with("requests", requests)
        .with("callers", census.clients())
        .with("findings", findings.stream().limit(top).map(AnomalyReport::outline).toList())
        .with("more_findings", Math.max(0, findings.size() - top))
        .with("clusters", clusters.stream().map(AnomalyReport::outline).toList())
        .with("notes", notes())
        .with("errors", logs.damage())
        .json();
  }

  private static StructuredOutput outline(AnomalyFinding finding) {
    return new StructuredOutput()
        .with("callers", finding.clients())
        .with("suspect", finding.suspect())
        .with("score", rounded(finding.score()))
        .with("requests", finding.requests())
        .with("reason", finding.reason());
  }

  private static StructuredOutput outline(ClientCluster cluster) {
    return new StructuredOutput()
        .with("callers", cluster.clients())
        .with("volume", rounded(cluster.volume()))
        .with("regularity", rounded(cluster.regularity()))
        .with("spread", rounded(cluster.spread()))
        .with("errors", rounded(cluster.errors()))
        .with("action", cluster.action());
  }

  private static double rounded(double value) {
    return Math.round(100 * value) / 100.0;
  }

  public String toText(int top) {
    StringBuilder text = new StringBuilder();
    text.append(format("%,d requests from %,d clients\n", requests, census.clients()));
    text.append(findings.isEmpty() ? "\nNobody stands out.\n" : "");
    for (int i = 0; i < Math.min(top, findings.size()); i++) {
      text.append(text(i + 1, findings.get(i)));
    }
    if (findings.size() > top) {
      text.append(format("\n%,d more; --top shows them.\n", findings.size() - top));
    }
    if (!clusters.isEmpty()) {
      text.append("\nClusters: clients  in 5 min  regular  new paths  errors  mostly\n");
      clusters.forEach(cluster -> text.append(text(cluster)));
    }
    notes().forEach(note -> text.append("\nNote: ").append(note).append('\n'));
    return text.toString();
  }

  private static String text(int rank, AnomalyFinding finding) {
    List<String> clients = finding.clients();
    int shown = Math.min(clients.size(), CLIENTS_IN_TEXT);
    return format(
        "\n%d. %s%s\n   %s, score %.1f, %,d requests\n   %s.\n",
        rank,
        String.join(", ", clients.subList(0, shown)),
        shown < clients.size() ? format(" and %,d more", clients.size() - shown) : "",
        finding.suspect() ? "Suspect" : "Worth a look",
        finding.score(),
        finding.requests(),
        finding.reason().replace(". The", ".\n   The").replace("; ", ";\n   "));
  }

  private static String text(ClientCluster cluster) {
    return format(
        "%,17d %,9.0f %7.0f%% %9.0f%% %6.0f%%  %s\n",
        cluster.clients(),
        cluster.volume(),
        100 * cluster.regularity(),
        100 * cluster.spread(),
        100 * cluster.errors(),
        cluster.action());
  }

  private List<String> notes() {
    List<String> notes = new ArrayList<>();
    logs.skipped()
        .counts()
        .forEach((skip, count) -> notes.add(format("skipped %,d: %s", count, skip.cause())));
    notes.addAll(census.doubts());
    if (!logs.allHaveStatuses()) {
      notes.add("the log has no $status, so errors count against nobody");
    }
    findings.stream()
        .flatMap(finding -> finding.clients().stream())
        .filter(AnomalyReport::isLoopback)
        .findFirst()
        .ifPresent(client -> notes.add(client + OWN_MACHINE));
    return notes;
  }

  private static boolean isLoopback(String client) {
    IpAddress address = IpAddress.tryParse(client, 0, client.length());
    return address != null && address.isLoopback();
  }
}
