package dev.weir.gateway.tls;

import dev.weir.policy.TlsSettings;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.ssl.SniHandler;
import io.netty.handler.ssl.SslContext;
import io.netty.util.Mapping;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A listener's TLS, with whatever its files held last. */
public final class ListenerTls {
  public static final int MAX_HELLO_BYTES = 64 << 10;

  private final List<WatchedTlsFiles<ListenerCertificate>> certificates = new ArrayList<>();

  /** Not for an event loop, as it may read files. The first pair is the default. */
  public ListenerTls(List<TlsSettings.CertificateAndKey> pairs, CertificateLoader watcher)
      throws IOException {
    for (TlsSettings.CertificateAndKey pair : pairs) {
      certificates.add(watcher.server(pair));
    }
  }

  /**
   * A handler for one connection, to be followed by {@link TlsCloseHandler#HANDLER}. It is, or
   * becomes, an {@code SslHandler} whose handshake has no time limit of its own.
   */
  public ChannelHandler newHandler(ByteBufAllocator allocator) {
    if (certificates.size() == 1) {
      return TlsContexts.untimed(certificates.get(0).get().context().newHandler(allocator));
    }
    return new CertificateChooser();
  }

  /**
   * The certificates for a name, best first: exact names, then wildcards. For any other name they
   * are the default and those that share a name with it.
   */
  private List<ListenerCertificate> candidates(@Nullable String name) {
    List<ListenerCertificate> all = certificates.stream().map(WatchedTlsFiles::get).toList();
    List<ListenerCertificate> found = new ArrayList<>();
    for (String wanted : name == null ? List.<String>of() : CertificateNames.covering(name)) {
      all.stream().filter(each -> each.names().contains(wanted)).forEach(found::add);
    }
    if (found.isEmpty()) {
      ListenerCertificate first = all.get(0);
      found.add(first);
      all.stream()
          .filter(each -> !Collections.disjoint(each.names(), first.names()))
          .forEach(found::add);
    }
    return found;
  }

  /** Shows the first certificate for the client's name whose key the client can verify. */
  private final class CertificateChooser extends SniHandler {
    private @Nullable ClientHello hello;

    CertificateChooser() {
      // The mapping is never asked, as the lookup below takes its place.
      super((Mapping<String, SslContext>) name -> null, MAX_HELLO_BYTES, 0);
    }

    @Override
    protected Future<SslContext> lookup(ChannelHandlerContext context, @Nullable ByteBuf body)
        throws Exception {
      hello = body == null ? null : new ClientHello(body);
      return super.lookup(context, body);
    }

    @Override
    protected Future<SslContext> lookup(ChannelHandlerContext context, @Nullable String name) {
      List<ListenerCertificate> candidates = candidates(name);
      ListenerCertificate chosen =
          candidates.stream()
              .filter(each -> hello == null || hello.accepts(each.key()))
              .findFirst()
              .orElse(candidates.get(0));
      return context.executor().newSucceededFuture(chosen.context());
    }
  }
}
