package dev.weir.policy;

import dev.weir.template.Placeholder;
import dev.weir.template.RedirectTemplate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A route, with its group's defaults applied.
 *
 * @param limits every limit that its requests meet, in order: the top level's, the group's and its
 *     own, less {@code skip_limits}
 * @param to the upstreams that share its clients, in the file's order; empty for none
 * @param refusal its own, its group's or the top level's
 * @param responseHeaders the top level's, its group's and its own, each name once and as written;
 *     an empty value removes the header
 * @param maintenance its own, its group's or the top level's
 * @param fallbackStatuses the {@code on} of each fallback that has one
 * @param idempotent whether a write that may have reached the upstream can be sent again
 * @param maxBufferBytes the largest body that is kept, to be sent again
 * @param filters the top level's, its group's and its own, in order
 */
public record Route(
    String name,
    MatchConditions conditions,
    @Nullable String group,
    Map<String, String> labels,
    List<Limit> limits,
    @Nullable BreakerPolicy breaker,
    List<UpstreamShare> to,
    RequestTransform transform,
    @Nullable FixedResponse respond,
    @Nullable FixedResponse refusal,
    Map<String, String> responseHeaders,
    @Nullable CorsSettings cors,
    @Nullable CacheSettings cache,
    boolean enabled,
    @Nullable FixedResponse maintenance,
    List<Fallback> fallbacks,
    Map<Fallback, HttpStatusSet> fallbackStatuses,
    boolean idempotent,
    long maxBodyBytes,
    long maxBufferBytes,
    int priority,
    boolean compress,
    AccessPolicy access,
    List<PluginFilterSettings> filters) {

  /** Whether only code meets it, by its name, and no request does. */
  public boolean inCode() {
    return conditions.equals(MatchConditions.IN_CODE);
  }

  /** The names of all that its requests may be sent to, its fallbacks' and its filters' too. */
  public List<String> upstreams() {
    return Stream.of(
            servingUpstreams(),
            filters.stream().flatMap(filter -> filter.upstreams().stream()),
            Stream.ofNullable(access.forward()).map(forward -> forward.service().name()))
        .flatMap(names -> names)
        .distinct()
        .toList();
  }

  public @Nullable RedirectTemplate redirect() {
    return respond == null ? null : respond.redirect();
  }

  /** Whether one of its fallbacks is for a failure that would give the client this status. */
  public boolean answers(Fallback fallback, int status) {
    HttpStatusSet on = fallbackStatuses.get(fallback);
    return on == null || on.contains(status);
  }

  /** Its {@code set_headers}, and those of each fallback. */
  public Stream<Map<String, String>> allSetHeaders() {
    return Stream.concat(
        Stream.of(transform.setHeaders()),
        fallbacks.stream()
            .flatMap(
                f ->
                    Stream.ofNullable(f instanceof Fallback.To other ? other.setHeaders() : null)));
  }

  /** Every placeholder that its requests may have to give a value for. */
  public Stream<Placeholder> placeholders() {
    List<@Nullable FixedResponse> responses =
        new ArrayList<>(Arrays.asList(respond, refusal, maintenance));
    limits.forEach(limit -> responses.add(limit.refusal()));
    fallbacks.forEach(
        f -> responses.add(f instanceof Fallback.Fixed fixed ? fixed.response() : null));
    List<String> texts = new ArrayList<>(responseHeaders.values());
    allSetHeaders().forEach(headers -> texts.addAll(headers.values()));
    responses.stream()
        .flatMap(Stream::ofNullable)
        .flatMap(FixedResponse::templates)
        .forEach(texts::add);
    return Placeholder.in(texts);
  }

  /** The names of those that may be sent the request itself. */
  public Stream<String> servingUpstreams() {
    return Stream.concat(
        to.stream().map(UpstreamShare::upstream),
        fallbacks.stream()
            .flatMap(
                f -> Stream.ofNullable(f instanceof Fallback.To other ? other.upstream() : null)));
  }

  public Route withLimits(List<Limit> other) {
    return copy(other, enabled, maintenance);
  }

  public Route withEnabled(boolean other) {
    return copy(limits, other, maintenance);
  }

  public Route withMaintenance(@Nullable FixedResponse other) {
    return copy(limits, enabled, other);
  }

  private Route copy(List<Limit> limits, boolean enabled, @Nullable FixedResponse maintenance) {
    return new Route(
        name,
        conditions,
        group,
        labels,
        limits,
        breaker,
        to,
        transform,
        respond,
        refusal,
        responseHeaders,
        cors,
        cache,
        enabled,
        maintenance,
        fallbacks,
        fallbackStatuses,
        idempotent,
        maxBodyBytes,
        maxBufferBytes,
        priority,
        compress,
        access,
        filters);
  }

  /** One side of a split. A weight may be 0, but not every weight of a route. */
  public record UpstreamShare(String upstream, int weight) {}
}
