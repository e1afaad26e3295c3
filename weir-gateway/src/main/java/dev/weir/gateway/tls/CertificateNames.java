package dev.weir.gateway.tls;

import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import javax.naming.NamingException;
import javax.naming.directory.Attribute;
import javax.naming.ldap.LdapName;
import javax.naming.ldap.Rdn;

/** The host names that a certificate is for. */
final class CertificateNames {
  /** The type of an alternative name that is a host name (RFC 5280). */
  private static final int DNS_NAME = 2;

  private CertificateNames() {}

  /** The host names in lower case: the alternative names or, with none, the common name. */
  static Set<String> of(X509Certificate own) {
    Set<String> names = new HashSet<>();
    try {
      Collection<List<?>> alternatives = own.getSubjectAlternativeNames();
      for (List<?> name : alternatives == null ? List.<List<?>>of() : alternatives) {
        if (name.get(0).equals(DNS_NAME)) {
          names.add(name.get(1).toString().toLowerCase(Locale.ROOT));
        }
      }
      if (names.isEmpty()) {
        for (Rdn part : new LdapName(own.getSubjectX500Principal().getName()).getRdns()) {
          Attribute common = part.toAttributes().get("CN");
          if (common != null) {
            names.add(common.get().toString().toLowerCase(Locale.ROOT));
          }
        }
      }
    } catch (CertificateParsingException | NamingException e) {
      return Set.of();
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
