package dev.weir.replay;

import dev.weir.log.ExtraLogFields;
import dev.weir.log.LogField;
import dev.weir.log.RequiredLogDetail;
import dev.weir.policy.ClientSettings;
import dev.weir.policy.Limit;
import dev.weir.policy.MatchConditions;
import dev.weir.policy.RequestAttribute;
import dev.weir.policy.Route;
import dev.weir.template.RedirectTemplate;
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
final class RuleLogRequirements {
  private final ClientSettings clients;
  private final AvailableLogFields logged;

  /** By the full name of the limit that reads them; those of routes' conditions under none. */
  private final Map<String, Set<RequiredLogDetail>> detailsRead = new HashMap<>();

  private final Set<LogField> fieldsRead = EnumSet.noneOf(LogField.class);

  RuleLogRequirements(ClientSettings clients, AvailableLogFields logged) {
    this.clients = clients;
    this.logged = logged;
  }

  /** The headers that they read. */
  Set<LogField> fields() {
    return fieldsRead;
  }

  boolean anyReads(RequiredLogDetail detail) {
    return detailsRead.values().stream().anyMatch(read -> read.contains(detail));
  }

  /** Whether any of the rules reads a key that Weir's own log gives as a hash. */
  boolean anyKey() {
    return detailsRead.values().stream().flatMap(Set::stream).anyMatch(read -> !read.asSent());
  }

  /** The rest of what they read from a line that meets this route, or none. */
  Set<RequiredLogDetail> details(@Nullable Route route) {
    Set<RequiredLogDetail> details = new HashSet<>(detailsRead.getOrDefault("", Set.of()));
    for (Limit limit : route == null ? List.<Limit>of() : route.limits()) {
      details.addAll(detailsRead.getOrDefault(limit.fullName(), Set.of()));
    }
    return details;
  }

  /** The first thing that the route's conditions read and the log lacks. */
  Optional<String> lackedBy(Route route) {
    List<RequiredLogDetail> needs = needs(route.conditions());
    RedirectTemplate redirect = route.redirect();
    if (redirect != null && redirect.isAbsolute()) {
      // It tells whether the request is at its own URL already.
      needs.add(
          RequiredLogDetail.text(new RequestAttribute(RequestAttribute.AttributeKind.HOST, "")));
    }
    return lacked("", needs);
  }

  /** The same for a limit's key, conditions and plans. */
  Optional<String> lackedBy(Limit limit) {
    return dependsOnTable(limit)
        ? Optional.of("the rows of clients.sql")
        : lacked(limit.fullName(), needs(limit));
  }

  private boolean dependsOnTable(Limit limit) {
    RequestAttribute client = new RequestAttribute(RequestAttribute.AttributeKind.CLIENT, "");
    return clients.sql() != null
        && (!limit.plans().isEmpty()
            || limit.per().contains(client)
            || needs(limit.when()).contains(RequiredLogDetail.text(client))
            || needs(limit.unless()).contains(RequiredLogDetail.text(client)));
  }

  private List<RequiredLogDetail> needs(Limit limit) {
    List<RequiredLogDetail> needs =
        new ArrayList<>(limit.per().stream().map(RequiredLogDetail::key).toList());
    needs.addAll(needs(limit.when()));
    needs.addAll(needs(limit.unless()));
    boolean hasPlans = !limit.plans().isEmpty();
    if (needs.removeIf(need -> need.source().kind() == RequestAttribute.AttributeKind.CLIENT)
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
  private static RequiredLogDetail naming(RequestAttribute source) {
    return source.equals(ExtraLogFields.CLIENT) || source.equals(ExtraLogFields.PLAN)
        ? RequiredLogDetail.key(source)
        : RequiredLogDetail.text(source);
  }

  private static List<RequiredLogDetail> needs(@Nullable MatchConditions conditions) {
    List<RequiredLogDetail> needs = new ArrayList<>();
    if (conditions != null) {
      conditions
          .headers()
          .keySet()
          .forEach(
              name ->
                  needs.add(
                      RequiredLogDetail.text(
                          new RequestAttribute(RequestAttribute.AttributeKind.HEADER, name))));
      conditions
          .query()
          .keySet()
          .forEach(
              name ->
                  needs.add(
                      RequiredLogDetail.text(
                          new RequestAttribute(RequestAttribute.AttributeKind.QUERY, name))));
      if (!conditions.hosts().isEmpty()) {
        needs.add(
            RequiredLogDetail.text(new RequestAttribute(RequestAttribute.AttributeKind.HOST, "")));
      }
      if (!conditions.clients().isEmpty()) {
        needs.add(
            RequiredLogDetail.text(
                new RequestAttribute(RequestAttribute.AttributeKind.CLIENT, "")));
      }
    }
    return needs;
  }

  /** The first of a rule's needs that the log lacks. If there is none, its fields count as read. */
  private Optional<String> lacked(String rule, List<RequiredLogDetail> needs) {
    Set<RequiredLogDetail> details = new HashSet<>();
    Set<LogField> fields = EnumSet.noneOf(LogField.class);
    for (RequiredLogDetail need : needs) {
      RequestAttribute source = need.source();
      if (source.kind() == RequestAttribute.AttributeKind.CLAIM) {
        return Optional.of("a verified token for claim:" + source.name());
      }
      if (source.kind() == RequestAttribute.AttributeKind.BODY) {
        return Optional.of("the request's body");
      }
      if (source.kind() == RequestAttribute.AttributeKind.ATTRIBUTE) {
        return Optional.of("a filter's " + source.label());
      }
      String header = header(source);
      if (source.isField() && logged.details().test(need)) {
        details.add(need);
      } else if (source.isQuery()) {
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
  private static @Nullable String header(RequestAttribute source) {
    return switch (source.kind()) {
      case HEADER, API_KEY -> source.name();
      case COOKIE -> "Cookie";
      case HOST -> "Host";
      case IP, CLIENT, CLAIM, ROUTE, PATH, METHOD, QUERY, API_KEY_QUERY, PARAM, BODY, ATTRIBUTE ->
          null;
    };
  }
}
