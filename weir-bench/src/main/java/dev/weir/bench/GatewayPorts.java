package dev.weir.bench;

/**
 * Where a gateway listens, and where it finds the others, all on loopback.
 *
 * @param redis zero unless its limit is shared
 */
record GatewayPorts(int gateway, int backend, int redis, int admin, int echo) {}
