package dev.weir.gateway.upstream;

import io.netty.handler.ssl.NotSslRecordException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.util.Locale;

/**
 * Why a connection failed, in Weir's own words. An exception's message is never passed on, since it
 * holds hosts and addresses that may have come from the environment.
 */
final class Faults {
  static final String TOO_SLOW = "it did not take a connection within timeouts.connect";
  static final String NO_HTTP2 =
      "it does not speak HTTP/2, which gRPC and 'protocol: http2' need; see 'protocol'";

  private Faults() {}

  static String ofSocket(Throwable fault) {
    if (says(fault, "refused")) {
      return "it refused the connection";
    }
    if (says(fault, "unreachable") || says(fault, "no route")) {
      return "there is no route to it";
    }
    if (says(fault, "too many open files")) {
      return "Weir has too many open files; raise its limit with ulimit -n";
    }
    if (says(fault, "assign requested address")) {
      return "this machine has no port or address left to connect from";
    }
    return "the connection could not be opened";
  }

  static String ofTls(Throwable fault) {
    if (has(fault, CertificateExpiredException.class)
        || has(fault, CertificateNotYetValidException.class)) {
      return "its certificate has expired, or is not valid yet";
    }
    if (says(fault, "subject alternative") || says(fault, "no name matching")) {
      return "its certificate is for another name; set tls.server_name to a name that it holds";
    }
    if (has(fault, CertificateException.class)) {
      return "its certificate is not trusted; give the authority that signed it as tls.ca";
    }
    if (has(fault, NotSslRecordException.class) || says(fault, "wrong version number")) {
      return "it does not speak TLS; write its URL with http://";
    }
    if (says(fault, "no application protocol")) {
      return "it does not speak this version of HTTP; see 'protocol'";
    }
    if (says(fault, "alert") && (says(fault, "certificate") || says(fault, "unknown ca"))) {
      return "it wants a client certificate that it trusts; see tls.cert and tls.key";
    }
    return "the TLS handshake failed";
  }

  private static boolean has(Throwable fault, Class<? extends Throwable> type) {
    return type.isInstance(fault) || (fault.getCause() != null && has(fault.getCause(), type));
  }

  private static boolean says(Throwable fault, String words) {
    String message = String.valueOf(fault.getMessage()).toLowerCase(Locale.ROOT).replace('_', ' ');
    return message.contains(words) || (fault.getCause() != null && says(fault.getCause(), words));
  }
}
