package dev.weir.engine;

/** What a request with no route meets, in place of the same parts of a route's plan. */
@SuppressWarnings("ArrayRecordComponent")
record TopLevel(LimitPlan[] limits, LimitPlan[] preflightLimits, boolean readsClaims) {}
