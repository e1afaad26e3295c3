package dev.weir.gateway.tls;

import dev.weir.policy.Tls;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelHandler;
import io.netty.handler.ssl.SniHandler;
import io.netty.handler.ssl.SslContext;
import io.netty.util.Mapping;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A listener's TLS, with whatever its files held last. */
public final class ServerTls {
  private static final int MAX_HELLO_BYTES = 64 << 10;

  private final List<Watched<ServerContext>> certificates = new ArrayList<>();

  /** Not for an event loop, as it may read files. The first pair is the default. */
  public ServerTls(List<Tls.Pair> pairs, Certificates watcher) throws IOException {
    for (Tls.Pair pair : pairs) {
      certificates.add(watcher.server(pair));
    }
  }

  /**
   * A handler for one connection, to be followed by {@link TlsEnd#HANDLER}. It is, or becomes, an
   * {@code SslHandler} whose handshake has no time limit of its own.
   */
  public ChannelHandler newHandler(ByteBufAllocator allocator) {
    if (certificates.size() == 1) {
      return Contexts.untimed(choose(null).newHandler(allocator));
    }
    return new SniHandler((Mapping<String, SslContext>) this::choose, MAX_HELLO_BYTES, 0);
  }

  /** An exact name goes before a wildcard, which stands for one label. Netty gives lower case. */
  private SslContext choose(@Nullable String name) {
    if (name != null) {
      for (String wanted : List.of(name, "*." + name.substring(name.indexOf('.') + 1))) {
        for (Watched<ServerContext> certificate : certificates) {
          ServerContext current = certificate.get();
          if (current.names().contains(wanted)) {
            return current.context();
          }
        }
      }
    }
    return certificates.get(0).get().context();
  }
}
