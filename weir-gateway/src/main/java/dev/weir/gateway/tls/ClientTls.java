package dev.weir.gateway.tls;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNullElse;

import dev.weir.policy.Tls;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLParameters;

/** TLS to an upstream's servers, with whatever its files held last. */
public final class ClientTls {
  private final Tls.Client settings;
  private final Watched<ClientContexts> contexts;

  private ClientTls(Tls.Client settings, Watched<ClientContexts> contexts) {
    this.settings = settings;
    this.contexts = contexts;
  }

  /**
   * Not for an event loop, as it may read files.
   *
   * @throws UncheckedIOException if they cannot be used; never for a policy that {@code watcher}
   *     has loaded, which the gateway sees to first
   */
  public static ClientTls of(Tls.Client settings, Certificates watcher) {
    try {
      return new ClientTls(settings, watcher.client(settings));
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  /**
   * A handler for one connection, to be followed by {@link TlsEnd#HANDLER}. Its handshake has no
   * time limit of its own.
   *
   * @param host the server's name or IP address, as the policy has it
   * @param http2 whether ALPN offers {@code h2} alone, or else {@code http/1.1} alone
   */
  public SslHandler newHandler(ByteBufAllocator allocator, String host, int port, boolean http2) {
    String given = requireNonNullElse(settings.serverName(), host);
    String name = given.endsWith(".") ? given.substring(0, given.length() - 1) : given;
    ClientContexts current = contexts.get();
    SslHandler handler =
        (http2 ? current.http2() : current.http1()).newHandler(allocator, name, port);
    // Left alone, neither provider would send a name that has no dot, such as a container's.
    if (!name.contains(".") && !NetUtil.isValidIpV6Address(name)) {
      SSLParameters parameters = handler.engine().getSSLParameters();
      parameters.setServerNames(List.of(new SNIHostName(name.getBytes(US_ASCII))));
      handler.engine().setSSLParameters(parameters);
    }
    return Contexts.untimed(handler);
  }
}
