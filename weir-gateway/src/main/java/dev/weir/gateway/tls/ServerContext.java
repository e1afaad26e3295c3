package dev.weir.gateway.tls;

import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.util.Set;
import javax.net.ssl.SSLException;

/** One certificate, ready to be shown to callers who ask for one of its names. */
record ServerContext(SslContext context, Set<String> names) {
  static ServerContext of(Identity identity) throws SSLException {
    SslContextBuilder builder = SslContextBuilder.forServer(identity.key, identity.chain);
    return new ServerContext(
        Contexts.build(builder, ApplicationProtocolNames.HTTP_2, ApplicationProtocolNames.HTTP_1_1),
        identity.names());
  }
}
