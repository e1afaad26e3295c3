package dev.weir.behaviour;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** A profile for each caller, up to a cap. When it is full, the less notable half is forgotten. */
final class Profiles {
  static final int CAPACITY = 100_000;

  /** Whoever calls this soon after the first request was probably calling before it. */
  private static final long OPENING_MILLIS = 60_000;

  private final Map<String, Profile> byCaller = new LinkedHashMap<>();
  private final ToDoubleFunction<Profile> worth;
  private long startMillis = -1;
  private long latestMillis;
  private boolean hasForgotten;

  Profiles(ToDoubleFunction<Profile> worth) {
    this.worth = worth;
  }

  Profile add(Sighting sighting) {
    long millis = sighting.epochMillis();
    startMillis = startMillis < 0 ? millis : startMillis;
    latestMillis = Math.max(latestMillis, millis);
    Profile profile = byCaller.get(sighting.caller());
    if (profile == null) {
      if (byCaller.size() == CAPACITY) {
        forgetHalf();
      }
      profile = new Profile(sighting.caller(), millis, millis - startMillis <= OPENING_MILLIS);
      byCaller.put(sighting.caller(), profile);
    }
    profile.add(sighting);
    return profile;
  }

  private void forgetHalf() {
    hasForgotten = true;
    double middle = all().stream().mapToDouble(worth).sorted().toArray()[CAPACITY / 2];
    all().removeIf(profile -> worth.applyAsDouble(profile) < middle);
    int[] spare = {byCaller.size() - CAPACITY / 2};
    all().removeIf(profile -> worth.applyAsDouble(profile) == middle && spare[0]-- > 0);
  }

  /** In the order first seen. Removing from it forgets the caller. */
  Collection<Profile> all() {
    return byCaller.values();
  }

  boolean hasForgotten() {
    return hasForgotten;
  }

  /** The time of the first request, or -1. */
  long startMillis() {
    return startMillis;
  }

  long latestMillis() {
    return latestMillis;
  }
}
