package dev.weir.engine;

/** What a request with no route meets, in place of the same parts of a route's plan. */
record UnroutedRules(RouteLimits limits, boolean readsClaims) {}
