package dev.weir.gateway.upstream.dns;

import io.netty.channel.EventLoop;
import io.netty.handler.codec.dns.DnsRecord;
import io.netty.resolver.dns.DnsCache;
import io.netty.resolver.dns.DnsCacheEntry;
import io.netty.resolver.dns.NoopDnsCache;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Netty tells an answer's TTL only to its cache, so this stands in for one and keeps just that. */
final class TtlCapturingDnsCache implements DnsCache {
  private long seconds = Long.MAX_VALUE;

  /** Since the last {@link #clear}. An answer from the hosts file lasts for ever. */
  long nanos() {
    return TimeUnit.SECONDS.toNanos(seconds);
  }

  @Override
  public void clear() {
    seconds = Long.MAX_VALUE;
  }

  @Override
  public boolean clear(String name) {
    return false;
  }

  @Override
  public List<DnsCacheEntry> get(String name, DnsRecord[] extra) {
    return List.of();
  }

  @Override
  public DnsCacheEntry cache(
      String name, DnsRecord[] extra, InetAddress address, long ttl, EventLoop loop) {
    seconds = Math.min(seconds, ttl);
    return NoopDnsCache.INSTANCE.cache(name, extra, address, ttl, loop);
  }

  @Override
  public DnsCacheEntry cache(String name, DnsRecord[] extra, Throwable cause, EventLoop loop) {
    return NoopDnsCache.INSTANCE.cache(name, extra, cause, loop);
  }
}
