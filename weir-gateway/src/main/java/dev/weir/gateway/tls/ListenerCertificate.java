package dev.weir.gateway.tls;

import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.util.Set;
import javax.net.ssl.SSLException;

/** One certificate, ready to be shown to clients who ask for one of its names. */
record ListenerCertificate(SslContext context, Set<String> names, PublicKey key) {
  static ListenerCertificate of(KeyAndCertificateChain identity) throws SSLException {
    SslContextBuilder builder = SslContextBuilder.forServer(identity.key, identity.chain);
    X509Certificate own = identity.chain.get(0);
    return new ListenerCertificate(
        TlsContexts.build(
            builder, ApplicationProtocolNames.HTTP_2, ApplicationProtocolNames.HTTP_1_1),
        CertificateNames.of(own),
        own.getPublicKey());
  }
}
