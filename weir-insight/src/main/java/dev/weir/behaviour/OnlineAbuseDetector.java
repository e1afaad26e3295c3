package dev.weir.behaviour;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds suspects as requests arrive, by comparing each client's last few minutes with other
 * clients' last few hours. For one thread. Memory is bounded, and the same calls give the same
 * findings.
 *
 * <p>It must not be shown requests that were refused, or that come from a flagged client. What it
 * saw of a client before finding it is forgotten, so that abuse never becomes the norm.
 */
public final class OnlineAbuseDetector {
  public static final Duration REVIEW_EVERY = Duration.ofSeconds(2);

  private static final int SAMPLE = 4_000;

  /** Past this size the sample takes one new client a review, so that no botnet can swamp it. */
  private static final int FIRST_SAMPLE = 100;

  private static final long SOONEST_RESURVEY_MILLIS = 10_000;
  private static final long LATEST_RESURVEY_MILLIS = 10 * 60_000;
  private static final long IDLE_MILLIS = 3 * ClientSession.PAUSE_MILLIS;
  private static final long LONGEST_IDLE_MILLIS = Duration.ofDays(14).toMillis();

  private final ClientProfiles profiles =
      new ClientProfiles(profile -> profile.volume() + profile.habit());
  private final List<ClientProfile> fresh = new ArrayList<>();
  private final Map<String, ClientFeatures> sample = new LinkedHashMap<>();

  /** For each kind, its clients and when each was last seen to be one. */
  private final Map<AnomalyScore.AnomalySignature, Map<String, Long>> kinds = new HashMap<>();

  private ComparableClientGroup population = new ComparableClientGroup(List.of(), 0, 0);
  private long resurveyMillis;

  public void see(ObservedRequest sighting) {
    ClientProfile profile = profiles.add(sighting);
    if (!profile.isFresh && profile.volume() >= ClientFeatures.LEAST_VOLUME) {
      profile.isFresh = true;
      fresh.add(profile);
    }
  }

  /** A finding for each client that has become a suspect since the last review. */
  public List<AnomalyFinding> review(long nowMillis) {
    if (nowMillis >= resurveyMillis && profiles.startMillis() >= 0) {
      resurvey(nowMillis);
    }
    List<AnomalyFinding> findings = new ArrayList<>();
    int room = Math.max(1, FIRST_SAMPLE - sample.size());
    for (ClientProfile profile : fresh) {
      profile.isFresh = false;
      ClientFeatures features = profile.features();
      AnomalyScore anomalyScore = population.compare(features);
      int alike =
          anomalyScore.canHaveCompany() ? join(anomalyScore.kind(), profile.client, nowMillis) : 1;
      ClientFeatures sampled = sample.get(profile.client);
      if (anomalyScore.isSuspect(alike)) {
        findings.add(find(profile, anomalyScore, alike));
      } else if (sampled == null ? isNewcomer(features) && room-- > 0 : isPeak(features, sampled)) {
        sample.put(profile.client, features);
      }
    }
    fresh.clear();
    return findings;
  }

  /** Clients are sampled as they first count, or those that stay longest would be most of it. */
  private static boolean isNewcomer(ClientFeatures features) {
    return features.volume() < 2 * ClientFeatures.LEAST_VOLUME || features.run().millis() < 30_000;
  }

  private static boolean isPeak(ClientFeatures features, ClientFeatures sampled) {
    return features.volume() > sampled.volume();
  }

  private int join(AnomalyScore.AnomalySignature kind, String client, long nowMillis) {
    Map<String, Long> members = kinds.computeIfAbsent(kind, k -> new LinkedHashMap<>());
    members.put(client, nowMillis);
    return members.size();
  }

  private AnomalyFinding find(ClientProfile profile, AnomalyScore anomalyScore, int alike) {
    profile.discount();
    sample.remove(profile.client);
    return new AnomalyFinding(
        List.of(profile.client),
        true,
        anomalyScore.score(alike),
        anomalyScore.features.run().requests,
        AnomalyReasons.of(anomalyScore, alike));
  }

  /** Forgets what is old, and works the norms out again: often at first, and then seldom. */
  private void resurvey(long nowMillis) {
    long watched = nowMillis - profiles.startMillis();
    resurveyMillis =
        nowMillis
            + Math.max(SOONEST_RESURVEY_MILLIS, Math.min(LATEST_RESURVEY_MILLIS, watched / 10));
    profiles.forgetIf(
        profile ->
            nowMillis - profile.lastMillis()
                > (profile.habit() < ClientFeatures.LEAST_VOLUME
                    ? IDLE_MILLIS
                    : LONGEST_IDLE_MILLIS));
    kinds
        .values()
        .forEach(kind -> kind.values().removeIf(at -> nowMillis - at > ClientSession.PAUSE_MILLIS));
    kinds.values().removeIf(Map::isEmpty);
    int[] spare = {sample.size() - SAMPLE};
    sample.values().removeIf(features -> spare[0]-- > 0);
    long from = sample.values().stream().mapToLong(t -> t.run().endMillis).min().orElse(nowMillis);
    population = new ComparableClientGroup(sample.values(), from, nowMillis);
  }
}
