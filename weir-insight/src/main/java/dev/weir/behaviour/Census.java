package dev.weir.behaviour;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Finds the callers that stand out in a whole log. Each is judged at the moment when it was
 * furthest beyond its own habit. Memory is bounded, and the same sightings give the same findings.
 */
public final class Census {
  /** A caller with this score is worth a look, though it is no suspect. */
  private static final double NOTABLE = 0.5;

  private record Member(String caller, Oddity oddity) {
    long requests() {
      return oddity.traits.run().requests;
    }
  }

  private final Profiles profiles = new Profiles(profile -> profile.requests);

  /** Sightings come in time order. */
  public void add(Sighting sighting) {
    profiles.add(sighting);
  }

  /** Suspects first, and among those the ones with the most requests. */
  public List<Finding> findings() {
    Population population =
        new Population(peaks(), profiles.startMillis(), profiles.latestMillis());
    Map<Object, List<Member>> kinds = new LinkedHashMap<>();
    for (Profile profile : profiles.all()) {
      if (profile.peak != null) {
        Oddity oddity = population.compare(profile.peak);
        Object kind = oddity.canHaveCompany() ? oddity.kind() : profile;
        kinds.computeIfAbsent(kind, k -> new ArrayList<>()).add(new Member(profile.caller, oddity));
      }
    }
    List<Finding> findings = new ArrayList<>();
    kinds.values().forEach(kind -> judge(kind, findings));
    findings.sort(
        comparing(Finding::suspect)
            .thenComparingLong(Finding::requests)
            .thenComparingDouble(Finding::score)
            .reversed());
    return findings;
  }

  private static void judge(List<Member> kind, List<Finding> findings) {
    long[] starts =
        kind.stream().mapToLong(m -> m.oddity.traits.run().startMillis).sorted().toArray();
    long[] ends = kind.stream().mapToLong(m -> m.oddity.traits.run().endMillis).sorted().toArray();
    List<Member> suspects = new ArrayList<>();
    List<Member> notables = new ArrayList<>();
    double[] scores = new double[2];
    for (Member member : kind) {
      Run run = member.oddity.traits.run();
      int alike =
          below(starts, run.endMillis + 1) - below(ends, run.startMillis - Run.PAUSE_MILLIS);
      double score = member.oddity.score(alike);
      if (member.oddity.isSuspect(alike)) {
        suspects.add(member);
        scores[0] = Math.max(scores[0], score);
      } else if (score >= NOTABLE) {
        notables.add(member);
        scores[1] = Math.max(scores[1], score);
      }
    }
    report(suspects, true, scores[0], findings);
    report(notables, false, scores[1], findings);
  }

  /** How many of the sorted values are less than this one. */
  private static int below(long[] sorted, long value) {
    int low = 0;
    int high = sorted.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (sorted[middle] < value) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private static void report(
      List<Member> group, boolean suspect, double score, List<Finding> findings) {
    if (!group.isEmpty()) {
      group.sort(comparingLong(Member::requests).reversed());
      findings.add(
          new Finding(
              group.stream().map(Member::caller).toList(),
              suspect,
              score,
              group.stream().mapToLong(Member::requests).sum(),
              Reasons.of(group.stream().map(Member::oddity).toList())));
    }
  }

  /** The callers of every finding that is a suspect. */
  public Set<String> suspects() {
    return findings().stream()
        .filter(Finding::suspect)
        .flatMap(finding -> finding.callers().stream())
        .collect(toSet());
  }

  private List<Traits> peaks() {
    return profiles.all().stream().map(profile -> profile.peak).filter(Objects::nonNull).toList();
  }
}
