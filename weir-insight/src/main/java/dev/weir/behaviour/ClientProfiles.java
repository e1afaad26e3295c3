package dev.weir.behaviour;

import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/** A profile for each client, up to a cap. When it is full, the less notable half is forgotten. */
final class ClientProfiles {
  static final int CAPACITY = 100_000;

  /** Whoever calls this soon after the first request was probably calling before it. */
  private static final long OPENING_MILLIS = 60_000;

  private final ClientProfileIndex roster = new ClientProfileIndex(CAPACITY);
  private final EndpointTemplateBuilder actions = new EndpointTemplateBuilder();
  private final ToDoubleFunction<ClientProfile> worth;
  private long startMillis = -1;
  private long latestMillis;
  private boolean hasForgotten;

  ClientProfiles(ToDoubleFunction<ClientProfile> worth) {
    this.worth = worth;
  }

  ClientProfile add(ObservedRequest sighting) {
    long millis = sighting.epochMillis();
    startMillis = startMillis < 0 ? millis : startMillis;
    latestMillis = Math.max(latestMillis, millis);
    ClientProfile profile = roster.find(sighting.client());
    if (profile == null) {
      if (roster.size() == CAPACITY) {
        forgetHalf();
      }
      profile =
          new ClientProfile(sighting.client(), millis, millis - startMillis <= OPENING_MILLIS);
      roster.add(profile);
    }
    profile.add(sighting, actions.of(sighting.method(), sighting.path()));
    return profile;
  }

  /** Of those that are worth the same, the first seen go first. */
  private void forgetHalf() {
    hasForgotten = true;
    double[] worths = new double[CAPACITY];
    Arrays.setAll(worths, i -> worth.applyAsDouble(roster.get(i)));
    double[] sorted = worths.clone();
    Arrays.sort(sorted);
    double middle = sorted[CAPACITY / 2];
    int[] spare = {CAPACITY / 2};
    for (int i = 0; sorted[i] < middle; i++) {
      spare[0]--;
    }
    roster.removeIf(i -> worths[i] < middle || (worths[i] == middle && spare[0]-- > 0));
  }

  void forgetIf(Predicate<ClientProfile> test) {
    roster.removeIf(place -> test.test(roster.get(place)));
  }

  /** In the order first seen. */
  List<ClientProfile> all() {
    return roster.toList();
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
