package dev.weir.gateway.admin.api;

import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.limit.CompiledLimit;
import dev.weir.gateway.admin.AdminException;
import dev.weir.identity.LimitKeyResolver;
import dev.weir.identity.RecentBusiestKeys.KeyCount;
import dev.weir.limit.LimitCounters;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The key that an operator means.
 *
 * @param label safe to show; null unless it is among the recent clients
 */
record CounterKeyQuery(long fingerprint, @Nullable String label) {
  private static final String ID = "id:";

  static String id(long fingerprint) {
    return ID + HexFormat.of().toHexDigits(fingerprint);
  }

  /** Takes an id, a label that the status shows, or a plain value for each part of the key. */
  static CounterKeyQuery find(
      CompiledPolicy policy, CompiledLimit limit, List<String> given, long now)
      throws AdminException {
    LimitKeyResolver reader = limit.keyResolver();
    List<String> sources = reader.sources();
    if (sources.isEmpty()) {
      if (given.stream().anyMatch(key -> !key.isEmpty() && !key.equals(id(LimitCounters.NO_KEY)))) {
        throw new AdminException(400, "This limit has one counter for all, so give no ?key=.");
      }
      return new CounterKeyQuery(LimitCounters.NO_KEY, null);
    }
    CounterKeyQuery shown = given.size() == 1 ? shown(limit, given.get(0).strip(), now) : null;
    if (shown != null) {
      return shown;
    }
    if (given.size() != sources.size() || given.stream().anyMatch(String::isBlank)) {
      throw new AdminException(
          400,
          "Give a ?key= for each part of this limit's key, in order: "
              + String.join(", ", sources.stream().map(policy.policy()::shown).toList())
              + ". Or give one id from the status.");
    }
    boolean caseSensitive =
        policy.policy().routes().stream()
            .anyMatch(r -> r.conditions().caseSensitive() && r.limits().contains(limit.limit()));
    try {
      return of(limit, reader.fingerprint(given, caseSensitive), now);
    } catch (IllegalArgumentException e) {
      throw new AdminException(400, "?key= must be an IP address, such as 203.0.113.7.");
    }
  }

  /** Null if the text is nothing that the status could have shown. */
  private static @Nullable CounterKeyQuery shown(CompiledLimit limit, String text, long now)
      throws AdminException {
    if (text.matches(ID + "[0-9a-f]{16}")) {
      return of(limit, HexFormat.fromHexDigitsToLong(text.substring(ID.length())), now);
    }
    List<CounterKeyQuery> seen = recent(limit, client -> client.label().equals(text), now);
    if (seen.size() > 1) {
      throw new AdminException(409, "Several clients are shown that way. Give the id as ?key=.");
    }
    if (seen.isEmpty() && text.matches("(?s)(.*, )?sha256:[0-9a-f]{8}(, .*)?")) {
      throw new AdminException(
          404, "This node has no recent client with that hash. Give the plain key, or the id.");
    }
    return seen.isEmpty() ? null : seen.get(0);
  }

  private static CounterKeyQuery of(CompiledLimit limit, long fingerprint, long now) {
    List<CounterKeyQuery> seen = recent(limit, client -> client.fingerprint() == fingerprint, now);
    return seen.isEmpty() ? new CounterKeyQuery(fingerprint, null) : seen.get(0);
  }

  private static List<CounterKeyQuery> recent(
      CompiledLimit limit, Predicate<KeyCount> wanted, long now) {
    return Stream.of(limit.topKeys().busiest(), limit.topKeys().refused())
        .flatMap(clients -> clients.list(now).stream())
        .filter(wanted)
        .map(client -> new CounterKeyQuery(client.fingerprint(), client.label()))
        .distinct()
        .toList();
  }
}
