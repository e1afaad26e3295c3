package dev.weir.behaviour;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Finds the clients that stand out in a whole log. Each is judged at the moment when it was
 * furthest beyond its own habit. Memory is bounded, and the same sightings give the same findings.
 */
public final class BatchAbuseDetector {
  /** A client with this score is worth a look, though it is no suspect. */
  private static final double NOTABLE = 0.5;

  private record ScoredClient(String client, AnomalyScore anomalyScore) {
    long requests() {
      return anomalyScore.features.run().requests;
    }

    /** Those of its kind that were calling during its run, or just before. */
    int alike(ConcurrentClientActivity kind) {
      ClientSession run = anomalyScore.features.run();
      return kind.during(run.startMillis - ClientSession.PAUSE_MILLIS, run.endMillis);
    }

    double score(ConcurrentClientActivity kind) {
      return anomalyScore.score(alike(kind));
    }
  }

  private final ClientProfiles profiles = new ClientProfiles(profile -> profile.requests);

  /** Sightings come in time order. */
  public void add(ObservedRequest sighting) {
    profiles.add(sighting);
  }

  /** Suspects first, and among those the ones with the most requests. */
  public List<AnomalyFinding> findings() {
    ComparableClientGroup population = population();
    Map<Object, List<ScoredClient>> kinds = new LinkedHashMap<>();
    for (ClientProfile profile : profiles.all()) {
      if (profile.peak != null) {
        AnomalyScore anomalyScore = population.compare(profile.peak);
        if (anomalyScore.isHabitual() && profile.onset != null) {
          AnomalyScore sudden = population.compare(profile.onset);
          anomalyScore = sudden.isSuspect(1) ? sudden : anomalyScore;
        }
        Object kind = anomalyScore.canHaveCompany() ? anomalyScore.kind() : profile;
        kinds
            .computeIfAbsent(kind, k -> new ArrayList<>())
            .add(new ScoredClient(profile.client, anomalyScore));
      }
    }
    List<AnomalyFinding> findings = new ArrayList<>();
    kinds.values().forEach(kind -> evaluate(kind, findings));
    findings.sort(
        comparing(AnomalyFinding::suspect)
            .thenComparingLong(AnomalyFinding::requests)
            .thenComparingDouble(AnomalyFinding::score)
            .reversed());
    return findings;
  }

  private static void evaluate(List<ScoredClient> kind, List<AnomalyFinding> findings) {
    ConcurrentClientActivity runs =
        new ConcurrentClientActivity(
            kind.stream().map(member -> member.anomalyScore.features).toList());
    Map<Boolean, List<ScoredClient>> bySuspicion =
        kind.stream()
            .filter(member -> member.score(runs) >= NOTABLE)
            .sorted(comparingLong(ScoredClient::requests).reversed())
            .collect(groupingBy(member -> member.anomalyScore.isSuspect(member.alike(runs))));
    bySuspicion.forEach(
        (suspect, group) ->
            findings.add(
                new AnomalyFinding(
                    group.stream().map(ScoredClient::client).toList(),
                    suspect,
                    group.stream().mapToDouble(member -> member.score(runs)).max().orElseThrow(),
                    group.stream().mapToLong(ScoredClient::requests).sum(),
                    AnomalyReasons.of(group.stream().map(ScoredClient::anomalyScore).toList()))));
  }

  /** The clients that made enough requests to have a behaviour, by how alike they are. */
  public List<ClientCluster> clusters(long seed) {
    return ClientCluster.of(peaks(), seed);
  }

  /** Those that are remembered. */
  public int clients() {
    return profiles.all().size();
  }

  /** What the findings may get wrong. */
  public List<String> doubts() {
    List<String> doubts = new ArrayList<>();
    if (profiles.hasForgotten()) {
      doubts.add("there are over 100,000 clients, so those with the fewest requests were dropped");
    }
    if (population().isAssumed()) {
      doubts.add("too few clients to learn what is usual here, so a person browsing is assumed");
    }
    return doubts;
  }

  /** The clients of every finding that is a suspect. */
  public Set<String> suspects() {
    return findings().stream()
        .filter(AnomalyFinding::suspect)
        .flatMap(finding -> finding.clients().stream())
        .collect(toSet());
  }

  private ComparableClientGroup population() {
    return new ComparableClientGroup(peaks(), profiles.startMillis(), profiles.latestMillis());
  }

  private List<ClientFeatures> peaks() {
    return profiles.all().stream().map(profile -> profile.peak).filter(Objects::nonNull).toList();
  }
}
