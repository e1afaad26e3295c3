package dev.weir.loader.section;

import static dev.weir.loader.section.FallbackSection.CACHE;
import static dev.weir.loader.section.FallbackSection.FALLBACK;
import static dev.weir.loader.section.FallbackSection.TO;
import static dev.weir.loader.section.FixedResponseSection.RESPOND;
import static dev.weir.loader.section.HeadersSection.SET_HEADERS;
import static dev.weir.loader.section.QueueSection.QUEUE;
import static dev.weir.loader.section.RequestTransformSection.REWRITE;

import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.SettingValue;
import dev.weir.loader.schema.ValueWithPosition;
import dev.weir.policy.Fallback;
import dev.weir.policy.FixedResponse;
import dev.weir.policy.HttpStatusSet;
import dev.weir.policy.MatchConditions;
import dev.weir.policy.Route;
import dev.weir.policy.SecretKeyNames;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Joins fallbacks to their routes and upstreams, and finds those that could never respond. */
final class FallbackResolver {
  private static final Set<String> SAFE_METHODS = Set.of("GET", "HEAD", "OPTIONS", "TRACE");

  /**
   * The route that a list is read for.
   *
   * @param conditions null if they are not sure, or for a group's list on its own
   * @param isOwn whether the list is its own; a group's may suit only some of its routes
   */
  record OwningRoute(
      List<Route.UpstreamShare> to,
      Map<String, String> setHeaders,
      @Nullable MatchConditions conditions,
      boolean isOwn) {
    static final OwningRoute GROUP = new OwningRoute(List.of(), Map.of(), null, false);

    boolean lacksUpstream() {
      return conditions != null && to.isEmpty();
    }

    Set<String> methods() {
      return conditions == null || !isOwn ? Set.of() : conditions.methods();
    }
  }

  /** A route's fallbacks, and the {@code on} of each that has one. */
  record FallbackChain(List<Fallback> fallbacks, Map<Fallback, HttpStatusSet> statuses) {}

  private final UpstreamResolver upstreams;
  private final Map<List<String>, Fallback.Queue> queues = new HashMap<>();

  FallbackResolver(UpstreamResolver upstreams) {
    this.upstreams = upstreams;
  }

  FallbackChain read(SectionValues values, OwningRoute owner) {
    List<Fallback> chain = new ArrayList<>();
    Map<Fallback, HttpStatusSet> statuses = new HashMap<>();
    boolean isAnswered = false;
    for (SectionValues entry : values.get(FALLBACK)) {
      if (isAnswered) {
        entry.slot().error("this is never reached, since 'respond' always applies; put that last");
        break;
      }
      Fallback fallback = isOneKind(entry) ? fallback(entry, owner) : null;
      if (fallback instanceof Fallback.Cache
          && chain.stream().anyMatch(Fallback.Cache.class::isInstance)) {
        entry.slot().error("a route has one 'cache'; remove this one");
      } else if (fallback != null && chain.contains(fallback)) {
        entry.slot().error("this repeats an earlier entry; remove it");
      } else if (fallback != null) {
        chain.add(fallback);
        isAnswered = fallback instanceof Fallback.Fixed && !entry.has(FallbackSection.ON);
        HttpStatusSet on = entry.find(FallbackSection.ON);
        if (on != null) {
          statuses.put(fallback, on);
          warnOfSuccesses(on, entry.slot(FallbackSection.ON), values, owner);
        }
      }
    }
    return new FallbackChain(List.copyOf(chain), Map.copyOf(statuses));
  }

  private static void warnOfSuccesses(
      HttpStatusSet on, SettingValue slot, SectionValues route, OwningRoute owner) {
    SectionValues breaker = route.find(BreakerSection.BREAKER);
    HttpStatusSet failures =
        breaker == null ? HttpStatusSet.SERVER_ERRORS : breaker.get(BreakerSection.FAILURE_ON);
    if (owner.isOwn
        && IntStream.range(100, 500)
            .anyMatch(status -> on.contains(status) && !failures.contains(status))) {
      slot.warn(
          "a fallback answers only failures; add the statuses below 500 to the 'failure_on' of the route's 'breaker'");
    }
  }

  private static boolean isOneKind(SectionValues entry) {
    List<SettingKey<?>> kinds =
        Stream.<SettingKey<?>>of(CACHE, entry.has(TO) ? TO : REWRITE, QUEUE, RESPOND)
            .filter(entry::has)
            .toList();
    if (kinds.size() > 1) {
      entry.refuseBoth(kinds.get(0), kinds.get(1), "make a list, with a '-' before each fallback");
    } else if (kinds.isEmpty() && entry.lacks(CACHE)) {
      entry.slot().error("needs 'cache', 'to', 'rewrite', 'queue' or 'respond'");
    } else if (kinds.size() == 1 && !entry.has(TO) && !entry.has(REWRITE)) {
      entry.refuseBoth(kinds.get(0), SET_HEADERS, "it is for 'to' or 'rewrite'");
    }
    return kinds.size() == 1;
  }

  private @Nullable Fallback fallback(SectionValues entry, OwningRoute owner) {
    SectionValues cache = entry.find(CACHE);
    if (cache != null) {
      return cache.isOn() ? cache(cache, owner) : null;
    }
    Fallback.Queue queue = entry.find(QUEUE);
    if (queue != null) {
      check(queue, entry.slot(QUEUE), owner);
      return queue;
    }
    FixedResponse response = entry.find(RESPOND);
    return response == null ? to(entry, owner) : new Fallback.Fixed(response);
  }

  private static Fallback cache(SectionValues cache, OwningRoute owner) {
    if (!owner.methods().isEmpty() && !owner.methods().contains("GET")) {
      cache.slot().error("only responses to GET are kept, and this route takes none; remove it");
    } else if (owner.isOwn && owner.lacksUpstream()) {
      cache.slot().error("the route has no 'to', so there is no response to keep; remove it");
    }
    return new Fallback.Cache(
        cache.get(FallbackSection.MAX_AGE),
        cache.get(FallbackSection.SHARED),
        cache.get(FallbackSection.SCOPE));
  }

  private void check(Fallback.Queue queue, SettingValue slot, OwningRoute owner) {
    if (!owner.methods().isEmpty() && SAFE_METHODS.containsAll(owner.methods())) {
      slot.error("only writes are queued, and this route takes none; use 'cache' for reads");
    } else if (queue.redeliver() && owner.lacksUpstream()) {
      slot.error("a route with no 'to' has nowhere to deliver; add one, or 'redeliver: false'");
    }
    if (!queues.computeIfAbsent(List.of(queue.amqp(), queue.name()), key -> queue).equals(queue)) {
      slot.error("this queue has other settings elsewhere; make them the same, or change 'name'");
    }
  }

  private @Nullable Fallback to(SectionValues entry, OwningRoute owner) {
    String rewrite = RequestTransformSection.rewrite(entry, owner.conditions);
    ValueWithPosition<String> named = entry.find(TO);
    String upstream = null;
    if (named != null) {
      upstream = upstreams.resolve(named);
    } else if (rewrite != null && !entry.has(TO)) {
      if (owner.lacksUpstream()) {
        entry.slot(REWRITE).error("the route has no upstream of its own; add 'to' here");
      }
      upstream =
          owner.to.stream()
              .max(Comparator.comparingInt(Route.UpstreamShare::weight))
              .map(Route.UpstreamShare::upstream)
              .orElse(null);
    }
    if (upstream == null) {
      return null;
    }
    boolean isSame = owner.to.size() == 1 && owner.to.get(0).upstream().equals(upstream);
    if (isSame && owner.isOwn && !entry.has(REWRITE) && !entry.has(SET_HEADERS)) {
      entry
          .slot(TO)
          .warn("this is the upstream that has just failed; name another, or a 'rewrite'");
    }
    return new Fallback.To(upstream, rewrite, headersFor(upstream, entry, owner));
  }

  /** The entry's own headers, and a removal of each credential that is for another upstream. */
  private static Map<String, String> headersFor(
      String upstream, SectionValues entry, OwningRoute owner) {
    Map<String, String> own = entry.get(SET_HEADERS);
    if (owner.to.isEmpty() || owner.to.stream().anyMatch(to -> to.upstream().equals(upstream))) {
      return own;
    }
    Map<String, String> headers = new LinkedHashMap<>(own);
    owner.setHeaders.forEach(
        (name, value) -> {
          if (SecretKeyNames.namesCredential(name)
              && !value.isEmpty()
              && own.keySet().stream().noneMatch(name::equalsIgnoreCase)) {
            headers.put(name, "");
            entry
                .slot(TO)
                .warn(
                    "this upstream does not get the route's %s; in this entry's 'set_headers', give it a value or \"\""
                        .formatted(name));
          }
        });
    return Collections.unmodifiableMap(headers);
  }
}
