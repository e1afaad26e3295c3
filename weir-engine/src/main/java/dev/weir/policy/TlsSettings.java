package dev.weir.policy;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** TLS settings. Paths are absolute, and loading a policy does not read them. */
public final class TlsSettings {
  private TlsSettings() {}

  /** A certificate chain and its private key, as PEM files. They may be one file. */
  public record CertificateAndKey(Path cert, Path key) {}

  /**
   * How to speak TLS to a server.
   *
   * @param ca the authorities to trust, or null for the system's
   * @param cert a client certificate; null exactly when {@code key} is
   * @param serverName the name to ask for and to check, or null for each server's own host
   */
  public record UpstreamTlsSettings(
      @Nullable Path ca,
      @Nullable Path cert,
      @Nullable Path key,
      @Nullable String serverName,
      boolean verify) {

    /** The client certificate, if there is one. */
    public @Nullable CertificateAndKey pair() {
      return cert == null || key == null ? null : new CertificateAndKey(cert, key);
    }
  }
}
