package dev.weir.gateway.admin.api;

import dev.weir.engine.CompiledPolicy;
import dev.weir.gateway.admin.AdminException;
import dev.weir.gateway.admin.AdminRequest;
import dev.weir.gateway.admin.AdminResponse;
import dev.weir.gateway.override.ActiveOverrides;
import dev.weir.gateway.override.OverrideEntry;
import dev.weir.gateway.override.OverrideRegistry;
import dev.weir.gateway.override.OverrideTarget;
import dev.weir.gateway.override.OverrideTarget.OverriddenSetting;
import dev.weir.json.StructuredOutput;
import dev.weir.loader.SettingParser;
import dev.weir.loader.schema.SpellingSuggester;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** {@code PUT} and {@code DELETE} of each kind of override. */
record OverrideHandlers(AdminGatewayState node) {
  AdminResponse set(OverriddenSetting kind, AdminRequest request) throws AdminException {
    OverrideTarget subject = subject(kind, request.name());
    // A misspelt ?for= would otherwise leave an override active for ever.
    request.refuseQueriesBut("for");
    Duration length = length(request.query("for"));
    Object value;
    try {
      value = request.json();
      kind.check(value);
    } catch (AdminException e) {
      throw new AdminException(400, e.getMessage() + " " + kind.advice());
    } catch (IllegalArgumentException e) {
      throw new AdminException(400, "The body does not fit. " + e.getMessage());
    }
    return AdminResponse.json(put(subject, value, length, request));
  }

  /** Sets an override whose value has been checked, and says how far it has got. */
  StructuredOutput put(
      OverrideTarget subject,
      @Nullable Object value,
      @Nullable Duration length,
      AdminRequest request)
      throws AdminException {
    ActiveOverrides overlay = node.overrides().overlay();
    if (overlay.rulings().size() >= OverrideRegistry.MAX_ACTIVE
        && !overlay.rulings().containsKey(subject)) {
      throw new AdminException(
          409,
          OverrideRegistry.MAX_ACTIVE
              + " overrides are already in force. Move some into the policy.");
    }
    return response(subject, node.overrides().set(subject, value, length, request.peer()));
  }

  /** One whose route or limit has left the policy can still be lifted. */
  AdminResponse lift(OverriddenSetting kind, AdminRequest request) throws AdminException {
    request.refuseQueriesBut();
    OverrideTarget subject =
        node.overrides().overlay().has(kind, request.name())
            ? new OverrideTarget(kind, request.name())
            : subject(kind, request.name());
    return AdminResponse.json(
        response(subject, node.overrides().set(subject, null, null, request.peer())));
  }

  /** Oldest first. */
  List<StructuredOutput> list(ActiveOverrides overlay, CompiledPolicy policy) {
    Set<OverrideTarget> present =
        overlay.rulings().isEmpty() ? Set.of() : OverrideTarget.allIn(policy);
    return overlay.rulings().values().stream()
        .sorted(
            Comparator.comparingLong(OverrideEntry::setAt).thenComparing(r -> r.subject().path()))
        .map(
            override ->
                row(
                    override,
                    override.subject().kind() == OverriddenSetting.SPARED
                        ? policy.policy().abuse() != null
                        : present.contains(override.subject())))
        .toList();
  }

  private OverrideTarget subject(OverriddenSetting kind, String name) throws AdminException {
    if (kind == OverriddenSetting.SPARED) {
      return new OverrideTarget(kind, AbuseHandlers.client(node, name).toString());
    }
    Set<OverrideTarget> present = OverrideTarget.allIn(node.compiledPolicy().get());
    // A path loses the doubled slash before the name of one of Weir's own limits.
    for (OverrideTarget subject :
        List.of(new OverrideTarget(kind, name), new OverrideTarget(kind, "/" + name))) {
      if (present.contains(subject)) {
        return subject;
      }
    }
    if (kind == OverriddenSetting.BREAKER
        && present.contains(new OverrideTarget(OverriddenSetting.ENABLED, name))) {
      throw new AdminException(
          409, "This route has no breaker. To stop its traffic, set its enabled to false.");
    }
    OverriddenSetting listed =
        kind == OverriddenSetting.MODE ? OverriddenSetting.MODE : OverriddenSetting.ENABLED;
    List<String> names =
        present.stream()
            .filter(each -> each.kind() == listed)
            .map(OverrideTarget::name)
            .sorted()
            .toList();
    throw new AdminException(
        404,
        "The policy has no such "
            + (kind == OverriddenSetting.MODE ? "limit" : "route")
            + SpellingSuggester.among(name, names));
  }

  static @Nullable Duration length(@Nullable String text) throws AdminException {
    try {
      return text == null ? null : SettingParser.duration(text);
    } catch (IllegalArgumentException e) {
      throw new AdminException(400, "?for=: " + e.getMessage());
    }
  }

  private StructuredOutput response(OverrideTarget subject, OverrideRegistry.Propagation reach) {
    OverrideEntry override = node.overrides().overlay().rulings().get(subject);
    String note =
        switch (reach) {
          case FLEET, NODE -> null;
          case STORE_AWAY ->
              "The store is unavailable, so this applies on this node only. It reaches the"
                  + " others when the store is back, if this node is still running.";
          case STORE_UNREADABLE ->
              "The store holds overrides that this version cannot read, so this applies on this"
                  + " node only.";
        };
    String word = reach == OverrideRegistry.Propagation.FLEET ? "fleet" : "node";
    return new StructuredOutput()
        .with("override", override == null ? null : row(override, true))
        .with("reach", note == null ? word : "pending")
        .with("note", note);
  }

  private StructuredOutput row(OverrideEntry override, boolean applies) {
    OverrideRegistry overrides = node.overrides();
    OverrideTarget subject = override.subject();
    Long expiresAt = override.expiresAt();
    return new StructuredOutput()
        .with("path", subject.path())
        .with("kind", subject.kind().label())
        .with("name", subject.name())
        .with("value", override.value())
        .with("set_at", overrides.toOwnClock(override.setAt()))
        .with("expires_at", expiresAt == null ? null : overrides.toOwnClock(expiresAt))
        .with("by", override.by())
        .with("applies", applies)
        .with("shared", overrides.isShared(override));
  }
}
