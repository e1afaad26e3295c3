package dev.weir.loader.section;

import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.SettingType;
import dev.weir.policy.TlsSettings;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@code tls} of a listener and of an upstream. */
final class TlsSection {
  static final SettingType<Path> FILE =
      ScalarSettingType.of(
              "a file's path", "certs/shop.pem", JsonSchemaBuilder.anyScalar(), TlsSection::path)
          .located()
          .then(path -> path.slot().file(path.value()));

  private static final SettingKey<Path> CERT =
      SettingKey.of("cert", FILE, "A PEM file with the certificate and its chain.")
          .mistakenFor("certificate", "cert_file", "crt", "ssl_certificate");
  private static final SettingKey<Path> KEY =
      SettingKey.of(
              "key", FILE, "A PEM file with its private key. The default is the file of `cert`.")
          .mistakenFor("private_key", "key_file", "ssl_certificate_key");
  private static final SettingKey<Path> CA =
      SettingKey.of(
              "ca", FILE, "A PEM file with the authorities to trust, instead of the system's.")
          .mistakenFor("ca_file", "ca_cert", "cacert");
  private static final SettingKey<String> SERVER_NAME =
      SettingKey.of(
              "server_name",
              ScalarSettingType.of(
                  "a host name",
                  "api.example.com",
                  JsonSchemaBuilder.anyScalar(),
                  TlsSection::name),
              "The name to ask for, which the server's certificate must hold. The default is each server's own host.")
          .mistakenFor("sni", "host", "hostname");
  private static final SettingKey<Boolean> VERIFY =
      SettingKey.of(
              "verify",
              ScalarSettingType.BOOLEAN,
              "`false` accepts any certificate, so that anyone on the network path can impersonate the server.")
          .orElse("true")
          .mistakenFor("insecure", "insecure_skip_verify");

  static final SettingType<List<TlsSettings.CertificateAndKey>> SERVER =
      new SectionSettingType(
              "certificate",
              "a listener's 'tls'",
              "A certificate that a listener presents. Paths start at the policy file's folder.",
              List.of(CERT.required(), KEY))
          .then(TlsSection::pair)
          .oneOrMore();

  static final SettingType<TlsSettings.UpstreamTlsSettings> CLIENT =
      new SectionSettingType(
              "upstream tls",
              "an upstream's 'tls'",
              "TLS to an upstream's servers; `cert` and `key` are a client certificate. Paths start at the policy file's folder.",
              List.of(CA, CERT, KEY, SERVER_NAME, VERIFY))
          .then(TlsSection::client);

  private TlsSection() {}

  private static TlsSettings.@Nullable CertificateAndKey pair(SectionValues tls) {
    Path cert = tls.find(CERT);
    return cert == null ? null : new TlsSettings.CertificateAndKey(cert, tls.get(KEY, cert));
  }

  private static TlsSettings.UpstreamTlsSettings client(SectionValues tls) {
    if (tls.has(KEY) && tls.lacks(CERT)) {
      tls.slot(KEY).error("needs 'cert', the client certificate that it belongs to");
    }
    if (!tls.get(VERIFY) && tls.has(CA)) {
      tls.slot(CA).error("has no effect with 'verify: false'; remove one of them");
    }
    TlsSettings.CertificateAndKey pair = pair(tls);
    return new TlsSettings.UpstreamTlsSettings(
        tls.find(CA),
        pair == null ? null : pair.cert(),
        pair == null ? null : pair.key(),
        tls.find(SERVER_NAME),
        tls.get(VERIFY));
  }

  /** A path is shown in messages, so a key that was pasted in its place must stop here. */
  private static Path path(String text) {
    boolean encoded = text.length() > 100 && text.matches("(LS0t|MI[GHIJ]|MHc)[\\w+/=\\s]*");
    if (encoded || text.contains("-----") || text.chars().anyMatch(Character::isISOControl)) {
      throw new IllegalArgumentException("expected a file's path, not its content");
    }
    return Path.of(text);
  }

  private static String name(String text) {
    if (text.length() > 253 || !text.matches("[\\w-]{1,63}(\\.[\\w-]{1,63})*\\.?")) {
      throw new IllegalArgumentException(
          "expected a host name with no scheme or port, such as api.example.com");
    }
    return text;
  }
}
