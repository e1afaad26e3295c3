package dev.weir.gateway.proxy;

import dev.weir.gateway.metrics.LatencyHistogram;
import dev.weir.gateway.upstream.ServerGroup;

/** An upstream that requests can be sent to, with the histogram of its latency. */
record UpstreamTarget(ServerGroup servers, LatencyHistogram latency) {}
