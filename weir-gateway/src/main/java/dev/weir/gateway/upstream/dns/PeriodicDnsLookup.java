package dev.weir.gateway.upstream.dns;

import dev.weir.gateway.transport.Deadline;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.policy.Upstream;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.resolver.dns.DnsNameResolver;
import io.netty.resolver.dns.DnsNameResolverBuilder;
import io.netty.resolver.dns.DnsNameResolverChannelStrategy;
import io.netty.resolver.dns.NoopAuthoritativeDnsServerCache;
import io.netty.resolver.dns.NoopDnsCnameCache;
import io.netty.resolver.dns.SequentialDnsServerAddressStreamProvider;
import io.netty.util.concurrent.Future;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Looks one name up, again and again. Netty's resolver is not loaded until one of these starts. */
public final class PeriodicDnsLookup {
  /** Under the default connect timeout, so that a second name server gets its turn in time. */
  private static final long QUERY_MILLIS = 2000;

  private static final long MIN_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long MAX_PAUSE_AFTER_FAILURE_NANOS = TimeUnit.SECONDS.toNanos(5);

  /** Receives each result, on the lookup's loop. */
  public interface LookupListener {
    void onAddresses(List<InetAddress> addresses);

    /** The cause does not repeat the name. */
    void onFailure(String cause);
  }

  private final WorkerEventLoop loop;
  private final String name;
  private final Upstream.Dns settings;
  private final LookupListener listener;
  private final Deadline next;
  private @Nullable DnsNameResolver resolver;
  private final TtlCapturingDnsCache ttl = new TtlCapturingDnsCache();
  private long failures;
  private boolean stopped;

  private PeriodicDnsLookup(
      WorkerEventLoop loop, String name, Upstream.Dns settings, LookupListener listener) {
    this.loop = loop;
    this.name = name;
    this.settings = settings;
    this.listener = listener;
    this.next = loop.deadline(this::ask);
  }

  /** Starts on a loop of the NIO transport. Any thread may call this, and {@link #stop}. */
  public static PeriodicDnsLookup start(
      WorkerEventLoop loop, String name, Upstream.Dns settings, LookupListener listener) {
    PeriodicDnsLookup lookup = new PeriodicDnsLookup(loop, name, settings, listener);
    loop.execute(lookup::ask);
    return lookup;
  }

  public void stop() {
    loop.execute(
        () -> {
          stopped = true;
          next.cancel();
          if (resolver != null) {
            resolver.close();
          }
        });
  }

  private void ask() {
    if (resolver == null) {
      resolver = newResolver();
    }
    ttl.clear();
    Future<List<InetAddress>> resolved = resolver.resolveAll(name);
    resolved.addListener(unused -> onResolved(resolved));
  }

  private void onResolved(Future<List<InetAddress>> resolved) {
    if (stopped) {
      return;
    }
    failures = resolved.isSuccess() ? 0 : failures + 1;
    long pause =
        resolved.isSuccess()
            ? Math.max(MIN_PAUSE_NANOS, ttl.nanos())
            : Math.min(MAX_PAUSE_AFTER_FAILURE_NANOS, failures * MIN_PAUSE_NANOS);
    next.set(loop.nanos() + Math.min(pause, settings.refresh().toNanos()));
    if (resolved.isSuccess()) {
      listener.onAddresses(resolved.getNow());
    } else if (DnsNameResolver.isTransportOrTimeoutError(resolved.cause())) {
      listener.onFailure("no name server responded for its name");
    } else {
      listener.onFailure("its name is unknown");
    }
  }

  private DnsNameResolver newResolver() {
    DnsNameResolverBuilder builder =
        new DnsNameResolverBuilder(loop.events())
            .datagramChannelFactory(NioDatagramChannel::new)
            .socketChannelFactory(NioSocketChannel::new)
            // A new port for each lookup makes an answer harder to forge.
            .datagramChannelStrategy(DnsNameResolverChannelStrategy.ChannelPerResolution)
            .queryTimeoutMillis(QUERY_MILLIS)
            .completeOncePreferredResolved(false)
            .resolveCache(ttl)
            .cnameCache(NoopDnsCnameCache.INSTANCE)
            .authoritativeDnsServerCache(NoopAuthoritativeDnsServerCache.INSTANCE);
    if (!settings.servers().isEmpty()) {
      builder.nameServerProvider(
          new SequentialDnsServerAddressStreamProvider(
              settings.servers().stream()
                  .map(server -> new InetSocketAddress(server.host(), server.port()))
                  .toList()));
    }
    if (settings.search() != null) {
      builder.searchDomains(settings.search());
    }
    return builder.build();
  }
}
