package dev.weir.gateway.pipeline;

import dev.weir.plugin.Filter;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** One route's filters, in an array for each phase that holds only those that override it. */
@SuppressWarnings("ArrayRecordComponent")
public record FilterChain(
    ConfiguredFilter[] onRequest,
    ConfiguredFilter[] onUpstreamRequest,
    ConfiguredFilter[] onFailure,
    ConfiguredFilter[] onResponse,
    ConfiguredFilter[] onComplete) {
  private static final ClassValue<Set<String>> OVERRIDDEN =
      new ClassValue<>() {
        @Override
        protected Set<String> computeValue(Class<?> type) {
          return Arrays.stream(type.getMethods())
              .filter(method -> method.getDeclaringClass() != Filter.class)
              .map(Method::getName)
              .collect(Collectors.toUnmodifiableSet());
        }
      };

  public static FilterChain of(List<ConfiguredFilter> filters) {
    return new FilterChain(
        overriding("onRequest", filters),
        overriding("onUpstreamRequest", filters),
        overriding("onFailure", filters),
        overriding("onResponse", filters),
        overriding("onComplete", filters));
  }

  private static ConfiguredFilter[] overriding(String phase, List<ConfiguredFilter> filters) {
    return filters.stream()
        .filter(bound -> OVERRIDDEN.get(bound.filter().getClass()).contains(phase))
        .toArray(ConfiguredFilter[]::new);
  }
}
