package dev.weir.behaviour;

import static java.util.Objects.requireNonNull;

import dev.weir.limit.KeyHashSeed;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Profiles in the order first seen, and found by client. Flat arrays spare the collector an entry
 * for each client, and let half of them go in one pass. The hash is keyed, so clients cannot choose
 * names that collide; no result depends on it.
 */
final class ClientProfileIndex {
  private final KeyHashSeed seed = KeyHashSeed.random();
  private final @Nullable ClientProfile[] profiles;
  private final int[] hashes;

  /** Open addressing. A slot is 0, or has a hash's high bits over a profile's place plus one. */
  private final int[] slots;

  private final int mask;
  private int size;

  ClientProfileIndex(int capacity) {
    profiles = new ClientProfile[capacity];
    hashes = new int[capacity];
    slots = new int[4 * Integer.highestOneBit(capacity)];
    mask = slots.length - 1;
  }

  @Nullable ClientProfile find(String client) {
    int hash = hash(client);
    for (int at = hash & mask; slots[at] != 0; at = (at + 1) & mask) {
      if (((slots[at] ^ hash) & ~mask) == 0) {
        ClientProfile profile = get((slots[at] & mask) - 1);
        if (profile.client.equals(client)) {
          return profile;
        }
      }
    }
    return null;
  }

  /** Its client must be new, and there must be room. */
  void add(ClientProfile profile) {
    append(profile, hash(profile.client));
  }

  /** Asks about each place once, in order. The rest close up. */
  void removeIf(IntPredicate place) {
    int before = size;
    size = 0;
    Arrays.fill(slots, 0);
    for (int i = 0; i < before; i++) {
      if (!place.test(i)) {
        append(get(i), hashes[i]);
      }
    }
    Arrays.fill(profiles, size, before, null);
  }

  ClientProfile get(int place) {
    return requireNonNull(profiles[place]);
  }

  int size() {
    return size;
  }

  List<ClientProfile> toList() {
    return IntStream.range(0, size).mapToObj(this::get).toList();
  }

  private void append(ClientProfile profile, int hash) {
    profiles[size] = profile;
    hashes[size++] = hash;
    int at = hash & mask;
    while (slots[at] != 0) {
      at = (at + 1) & mask;
    }
    slots[at] = (hash & ~mask) | size;
  }

  private int hash(String client) {
    return (int) seed.hash(0, 0, client);
  }
}
