package dev.weir.loader.section;

import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingValue;
import dev.weir.loader.schema.SpellingSuggester;
import dev.weir.loader.schema.ValueWithPosition;
import dev.weir.policy.AbuseSettings;
import dev.weir.policy.Limit;
import dev.weir.policy.RequestAttribute;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Every limit of a policy by its full name, for the checks that need more than one section. */
final class LimitIndex {
  record DeclaredLimit(Limit limit, SectionValues values) {}

  private final Map<String, DeclaredLimit> byName = new LinkedHashMap<>();

  /** The full names of those that calls in code meet, which name their own clients. */
  final Set<String> inCode = new HashSet<>();

  private boolean whole = true;

  /** Reads the limits of the top level, a group or a route. */
  List<Limit> add(String prefix, SectionValues owner) {
    whole &= owner.isSure(LimitSection.LIMITS);
    List<Limit> added = new ArrayList<>();
    for (Map.Entry<String, SectionValues> entry : owner.get(LimitSection.LIMITS).entrySet()) {
      SectionValues values = entry.getValue();
      Limit limit = LimitSection.limit(prefix + entry.getKey(), values);
      DeclaredLimit first = byName.putIfAbsent(limit.fullName(), new DeclaredLimit(limit, values));
      if (first != null) {
        values
            .slot()
            .keyError(
                "a group's limit at line %d is also called '%s'; rename the route, the group or a limit"
                    .formatted(first.values.slot().place().line(), limit.fullName()));
      }
      added.add(limit);
    }
    return List.copyOf(added);
  }

  Map<String, DeclaredLimit> byName() {
    return byName;
  }

  /** Whether no limit was lost to an error, so that a name which is not here is wrong. */
  boolean isWhole() {
    return whole;
  }

  /** Refuses each {@code param:NAME} of these limits that none of their routes defines. */
  void checkParameters(List<Limit> limits, Set<String> defined) {
    for (Limit limit : limits) {
      if (AbuseSettings.owns(limit)) {
        continue;
      }
      SectionValues values = Objects.requireNonNull(byName.get(limit.fullName())).values;
      for (ValueWithPosition<RequestAttribute> part : values.get(LimitSection.PER)) {
        String name = part.value().name();
        if (part.value().kind() == RequestAttribute.AttributeKind.PARAM
            && !defined.contains(name)) {
          SettingValue slot = part.slot();
          slot.error(
              "no route of this limit defines "
                  + slot.quoted()
                  + (defined.isEmpty()
                      ? "; name it in a path, as in /items/{id}"
                      : SpellingSuggester.among(slot.isExpanded() ? "" : name, defined)));
        }
      }
    }
  }
}
