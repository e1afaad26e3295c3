package dev.weir.gateway.tls;

import dev.weir.gateway.logging.ExceptionCauseChain;
import io.netty.handler.ssl.NotSslRecordException;
import java.nio.channels.ClosedChannelException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.util.List;

/**
 * Why a TLS handshake failed, as fixed texts. An exception's message is never passed on, since it
 * holds what the peer sent, and hosts that may have come from the environment.
 */
public final class HandshakeFailures {
  private static final String OLD_VERSION = "it speaks neither TLS 1.2 nor TLS 1.3";
  private static final String CLOSED = "it closed the connection during the TLS handshake";
  private static final String SERVER_REFUSED =
      "it refused the TLS handshake: it shares no cipher or signature algorithm with Weir, does not"
          + " know the name (see tls.server_name), or wants a client certificate (see tls.cert)";
  private static final String INVALID = "its TLS handshake was not valid";

  private HandshakeFailures() {}

  /** For a connection to an upstream's server. */
  public static String ofServer(Throwable failure) {
    ExceptionCauseChain chain = new ExceptionCauseChain(failure);
    if (chain.has(CertificateExpiredException.class)
        || chain.has(CertificateNotYetValidException.class)) {
      return "its certificate has expired, or is not valid yet";
    }
    if (chain.says("subject alternative", "no name matching")) {
      return "its certificate is for another name; set tls.server_name to a name that it holds";
    }
    if (chain.has(CertificateException.class)) {
      return "its certificate is not trusted; give the authority that signed it as tls.ca";
    }
    if (chain.has(NotSslRecordException.class) || chain.says("wrong version number")) {
      return "it does not speak TLS; write its URL with http://";
    }
    if (chain.says("no application protocol")) {
      return "it does not speak this version of HTTP; see 'protocol'";
    }
    if (isAboutOurCertificate(chain)) {
      return "it wants a client certificate that it trusts; see tls.cert and tls.key";
    }
    if (chain.says("unrecognized name")) {
      return "it does not know the name that Weir asked for; see tls.server_name";
    }
    return ofEither(chain, chain.says("alert") ? SERVER_REFUSED : INVALID);
  }

  /** Whether an offer of other algorithms might get past this failure with a server. */
  public static boolean mayBeForAlgorithms(Throwable failure) {
    return List.of(SERVER_REFUSED, CLOSED, INVALID).contains(ofServer(failure));
  }

  /** For a client's connection. */
  public static String ofClient(Throwable failure) {
    ExceptionCauseChain chain = new ExceptionCauseChain(failure);
    // In TLS 1.3 OpenSSL sends this alert unencrypted, where it is too short to decrypt.
    if (isAboutOurCertificate(chain) || chain.says("bad packet length")) {
      return "it does not accept the certificate; check its names, its dates and its chain";
    }
    if (chain.says("no shared", "no common", "in common", "key material", "no available")) {
      return "it shares no cipher, curve or signature algorithm with Weir and its certificate";
    }
    return ofEither(chain, chain.says("alert") ? "it refused the TLS handshake" : INVALID);
  }

  private static boolean isAboutOurCertificate(ExceptionCauseChain chain) {
    return chain.says("alert") && chain.says("certificate", "unknown ca");
  }

  private static String ofEither(ExceptionCauseChain chain, String otherwise) {
    if (chain.says("protocol version", "unsupported protocol", "protocol is disabled")) {
      return OLD_VERSION;
    }
    boolean closed =
        chain.has(ClosedChannelException.class) || chain.says("connection reset", "closed");
    return closed ? CLOSED : otherwise;
  }
}
