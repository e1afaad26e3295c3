package dev.weir.gateway.admin.api;

import dev.weir.engine.Plan;
import dev.weir.gateway.admin.AdminAnswer;
import dev.weir.gateway.admin.AdminException;
import dev.weir.gateway.admin.AdminRequest;
import dev.weir.gateway.override.Overlay;
import dev.weir.gateway.override.Overrides;
import dev.weir.gateway.override.Ruling;
import dev.weir.gateway.override.Subject;
import dev.weir.gateway.override.Subject.Kind;
import dev.weir.json.Outline;
import dev.weir.policy.PolicyValues;
import dev.weir.policy.form.Suggest;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** {@code PUT} and {@code DELETE} of each kind of override. */
record OverrideHandlers(Node node) {
  AdminAnswer set(Kind kind, AdminRequest request) throws AdminException {
    Subject subject = subject(kind, request.name());
    // A misspelt ?for= would otherwise leave an override standing for ever.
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
    return AdminAnswer.json(put(subject, value, length, request));
  }

  /** Sets an override whose value has been checked, and says how far it has got. */
  Outline put(
      Subject subject, @Nullable Object value, @Nullable Duration length, AdminRequest request)
      throws AdminException {
    Overlay overlay = node.overrides().overlay();
    if (overlay.rulings().size() >= Overrides.MAX_STANDING
        && !overlay.rulings().containsKey(subject)) {
      throw new AdminException(
          409, Overrides.MAX_STANDING + " overrides stand already. Move some into the policy.");
    }
    return answer(subject, node.overrides().set(subject, value, length, request.peer()));
  }

  /** One whose route or limit has left the policy can still be lifted. */
  AdminAnswer lift(Kind kind, AdminRequest request) throws AdminException {
    request.refuseQueriesBut();
    Subject subject =
        node.overrides().overlay().has(kind, request.name())
            ? new Subject(kind, request.name())
            : subject(kind, request.name());
    return AdminAnswer.json(
        answer(subject, node.overrides().set(subject, null, null, request.peer())));
  }

  /** Oldest first. */
  List<Outline> list(Overlay overlay, Plan plan) {
    Set<Subject> present = overlay.rulings().isEmpty() ? Set.of() : Subject.allIn(plan);
    return overlay.rulings().values().stream()
        .sorted(Comparator.comparingLong(Ruling::setAt).thenComparing(r -> r.subject().path()))
        .map(
            ruling ->
                row(
                    ruling,
                    ruling.subject().kind() == Kind.SPARED
                        ? plan.policy().abuse() != null
                        : present.contains(ruling.subject())))
        .toList();
  }

  private Subject subject(Kind kind, String name) throws AdminException {
    if (kind == Kind.SPARED) {
      return new Subject(kind, AbuseHandlers.caller(node, name).toString());
    }
    Set<Subject> present = Subject.allIn(node.plan().get());
    // A path loses the doubled slash before the name of one of Weir's own limits.
    for (Subject subject : List.of(new Subject(kind, name), new Subject(kind, "/" + name))) {
      if (present.contains(subject)) {
        return subject;
      }
    }
    if (kind == Kind.BREAKER && present.contains(new Subject(Kind.ENABLED, name))) {
      throw new AdminException(
          409, "This route has no breaker. To stop its traffic, set its enabled to false.");
    }
    Kind listed = kind == Kind.MODE ? Kind.MODE : Kind.ENABLED;
    List<String> names =
        present.stream().filter(each -> each.kind() == listed).map(Subject::name).sorted().toList();
    throw new AdminException(
        404,
        "The policy has no such "
            + (kind == Kind.MODE ? "limit" : "route")
            + Suggest.among(name, names));
  }

  static @Nullable Duration length(@Nullable String text) throws AdminException {
    try {
      return text == null ? null : PolicyValues.duration(text);
    } catch (IllegalArgumentException e) {
      throw new AdminException(400, "?for=: " + e.getMessage());
    }
  }

  private Outline answer(Subject subject, Overrides.Reach reach) {
    Ruling ruling = node.overrides().overlay().rulings().get(subject);
    String note =
        switch (reach) {
          case FLEET, NODE -> null;
          case STORE_AWAY ->
              "The store is away, so this holds on this node only. It reaches the others when the"
                  + " store is back, if this node is still running.";
          case STORE_UNREADABLE ->
              "The store holds overrides that this version cannot read, so this holds on this node"
                  + " only.";
        };
    String word = reach == Overrides.Reach.FLEET ? "fleet" : "node";
    return new Outline()
        .with("override", ruling == null ? null : row(ruling, true))
        .with("reach", note == null ? word : "pending")
        .with("note", note);
  }

  private Outline row(Ruling ruling, boolean applies) {
    Overrides overrides = node.overrides();
    Subject subject = ruling.subject();
    Long expiresAt = ruling.expiresAt();
    return new Outline()
        .with("path", subject.path())
        .with("kind", subject.kind().label())
        .with("name", subject.name())
        .with("value", ruling.value())
        .with("set_at", overrides.toOwnClock(ruling.setAt()))
        .with("expires_at", expiresAt == null ? null : overrides.toOwnClock(expiresAt))
        .with("by", ruling.by())
        .with("applies", applies)
        .with("shared", overrides.isShared(ruling));
  }
}
