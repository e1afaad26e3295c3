package dev.weir.policy;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A route, with its group's defaults applied.
 *
 * @param limits every limit that its requests meet, in order: the top level's, the group's and its
 *     own, less {@code skip_limits}
 * @param to the name of an upstream
 * @param refusal its own, its group's or the top level's
 */
public record Route(
    String name,
    Conditions conditions,
    @Nullable String group,
    Map<String, String> labels,
    List<Limit> limits,
    @Nullable BreakerRule breaker,
    @Nullable String to,
    @Nullable Reply respond,
    @Nullable Reply refusal,
    long maxBodyBytes) {}
