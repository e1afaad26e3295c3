package dev.weir.bench.overload;

/**
 * One simulated request.
 *
 * @param workSeconds what it takes a backend with no other work
 */
record SimulatedCall(
    long arrivedAt,
    int client,
    boolean important,
    boolean quickRoute,
    double workSeconds,
    boolean fails) {}
