package dev.weir.gateway.tls;

import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.cert.jcajce.JcaX500NameUtil;

/** The host names that a certificate is for. */
final class CertificateNames {
  private CertificateNames() {}

  /** The host names in lower case: the alternative names or, with none, the common name. */
  static Set<String> of(X509Certificate own) {
    Set<String> names = new HashSet<>();
    try {
      Collection<List<?>> alternatives = own.getSubjectAlternativeNames();
      for (List<?> name : alternatives == null ? List.<List<?>>of() : alternatives) {
        if (name.get(0).equals(GeneralName.dNSName)) {
          names.add(name.get(1).toString().toLowerCase(Locale.ROOT));
        }
      }
    } catch (CertificateParsingException e) {
      return Set.of();
    }
    if (names.isEmpty()) {
      for (RDN name : JcaX500NameUtil.getSubject(own).getRDNs(BCStyle.CN)) {
        names.add(name.getFirst().getValue().toString().toLowerCase(Locale.ROOT));
      }
    }
    return names;
  }

  /** What a certificate may hold to cover a host: its name, then a wildcard for its first label. */
  static List<String> covering(String host) {
    String name = host.toLowerCase(Locale.ROOT);
    int dot = name.indexOf('.');
    return dot < 0 ? List.of(name) : List.of(name, "*" + name.substring(dot));
  }
}
