package dev.weir.replay;

import dev.weir.log.Detail;
import dev.weir.log.LogField;
import dev.weir.log.Recorded;
import dev.weir.policy.Clients;
import dev.weir.policy.Conditions;
import dev.weir.policy.Limit;
import dev.weir.policy.Route;
import dev.weir.policy.Source;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a policy's rules read from a line. Asking about a rule that lacks nothing adds its own. */
final class Inputs {
  private final Clients clients;
  private final Coverage logged;

  /** By the full name of the limit that reads them; those of routes' conditions under none. */
  private final Map<String, Set<Detail>> detailsRead = new HashMap<>();

  private final Set<LogField> fieldsRead = EnumSet.noneOf(LogField.class);

  Inputs(Clients clients, Coverage logged) {
    this.clients = clients;
    this.logged = logged;
  }

  /** The headers that they read. */
  Set<LogField> fields() {
    return fieldsRead;
  }

  boolean anyReads(Detail detail) {
    return detailsRead.values().stream().anyMatch(read -> read.contains(detail));
  }

  /** Whether any of the rules reads a key that Weir's own log gives as a hash. */
  boolean anyKey() {
    return detailsRead.values().stream().flatMap(Set::stream).anyMatch(read -> !read.asSent());
  }

  /** The rest of what they read from a line that meets this route, or none. */
  Set<Detail> details(@Nullable Route route) {
    Set<Detail> details = new HashSet<>(detailsRead.getOrDefault("", Set.of()));
    for (Limit limit : route == null ? List.<Limit>of() : route.limits()) {
      details.addAll(detailsRead.getOrDefault(limit.fullName(), Set.of()));
    }
    return details;
  }

  /** The first thing that the route's conditions read and the log lacks. */
  Optional<String> lackedBy(Route route) {
    return lacked("", needs(route.conditions()));
  }

  /** The same for a limit's key, conditions and plans. */
  Optional<String> lackedBy(Limit limit) {
    return dependsOnTable(limit)
        ? Optional.of("the rows of clients.sql")
        : lacked(limit.fullName(), needs(limit));
  }

  private boolean dependsOnTable(Limit limit) {
    Source client = new Source(Source.Kind.CLIENT, "");
    return clients.sql() != null
        && (!limit.plans().isEmpty()
            || limit.per().contains(client)
            || needs(limit.when()).contains(Detail.text(client))
            || needs(limit.unless()).contains(Detail.text(client)));
  }

  private List<Detail> needs(Limit limit) {
    List<Detail> needs = new ArrayList<>(limit.per().stream().map(Detail::key).toList());
    needs.addAll(needs(limit.when()));
    needs.addAll(needs(limit.unless()));
    boolean hasPlans = !limit.plans().isEmpty();
    if (needs.removeIf(need -> need.source().kind() == Source.Kind.CLIENT)
        || clients.known().values().stream()
            .anyMatch(
                c -> c.rates().containsKey(limit.fullName()) || (hasPlans && c.plan() != null))) {
      clients.from().forEach(source -> needs.add(naming(source)));
    }
    if (hasPlans && clients.plan() != null) {
      needs.add(naming(clients.plan()));
    }
    return needs;
  }

  /** A hash names no client and no plan. */
  private static Detail naming(Source source) {
    return source.equals(Recorded.CLIENT) || source.equals(Recorded.PLAN)
        ? Detail.key(source)
        : Detail.text(source);
  }

  private static List<Detail> needs(@Nullable Conditions conditions) {
    List<Detail> needs = new ArrayList<>();
    if (conditions != null) {
      conditions
          .headers()
          .keySet()
          .forEach(name -> needs.add(Detail.text(new Source(Source.Kind.HEADER, name))));
      conditions
          .query()
          .keySet()
          .forEach(name -> needs.add(Detail.text(new Source(Source.Kind.QUERY, name))));
      if (!conditions.hosts().isEmpty()) {
        needs.add(Detail.text(new Source(Source.Kind.HOST, "")));
      }
      if (!conditions.clients().isEmpty()) {
        needs.add(Detail.text(new Source(Source.Kind.CLIENT, "")));
      }
    }
    return needs;
  }

  /** The first of a rule's needs that the log lacks. If there is none, its fields count as read. */
  private Optional<String> lacked(String rule, List<Detail> needs) {
    Set<Detail> details = new HashSet<>();
    Set<LogField> fields = EnumSet.noneOf(LogField.class);
    for (Detail need : needs) {
      Source source = need.source();
      if (source.kind() == Source.Kind.CLAIM) {
        return Optional.of("a verified token for claim:" + source.name());
      }
      if (source.kind() == Source.Kind.BODY) {
        return Optional.of("the request's body");
      }
      String header = header(source);
      if (source.isField() && logged.details().test(need)) {
        details.add(need);
      } else if (source.kind() == Source.Kind.QUERY) {
        return Optional.of("the query parameter " + source.name());
      } else if (header != null) {
        LogField field = LogField.forHeader(header.toLowerCase(Locale.ROOT));
        if (field == null || !logged.fields().contains(field)) {
          return Optional.of(
              field == LogField.HOST ? "the host, which --host can give" : "the header " + header);
        }
        fields.add(field);
      }
    }
    fieldsRead.addAll(fields);
    detailsRead.computeIfAbsent(rule, first -> new HashSet<>()).addAll(details);
    return Optional.empty();
  }

  /** The header that a source reads, or null if it reads none. */
  private static @Nullable String header(Source source) {
    return switch (source.kind()) {
      case HEADER, API_KEY -> source.name();
      case COOKIE -> "Cookie";
      case HOST -> "Host";
      case IP, CLIENT, CLAIM, ROUTE, PATH, METHOD, QUERY, PARAM, BODY -> null;
    };
  }
}
