package dev.weir.engine.route;

/** What a request with no route meets, in place of the same parts of a route's plan. */
public record UnroutedRules(RouteLimits limits, boolean readsClaims) {}
