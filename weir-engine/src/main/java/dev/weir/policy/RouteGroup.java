package dev.weir.policy;

import java.util.List;

/** Routes that share limits. The defaults that a group gives are already in its routes. */
public record RouteGroup(String name, List<Limit> limits) {}
