package dev.weir.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.weir.gateway.tls.JdkTlsContext;
import dev.weir.loader.section.InstalledProviders;
import dev.weir.plugin.policy.PolicyStoreProvider;
import dev.weir.plugin.policy.PolicyStoreSettings;
import dev.weir.policy.TlsSettings;
import dev.weir.state.PrivateFiles;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that name a fleet's policy in etcd, or in a plugin's store. */
final class PolicyStoreOptions {
  private static final String PASSWORD = "WEIR_ETCD_PASSWORD";
  private static final Duration TIMEOUT = Duration.ofSeconds(3);
  private static final int USUAL_PORT = 2379;
  private static final int MAX_PASSWORD_BYTES = 4096;

  @Spec(Spec.Target.MIXEE)
  @SuppressWarnings("NullAway.Init")
  private CommandSpec spec;

  @Option(
      names = {"--etcd", "--source"},
      paramLabel = "URL",
      split = ",",
      description = "The members of the cluster, separated by commas.")
  private @Nullable List<String> endpoints;

  @Option(
      names = {"--etcd-prefix", "--source-prefix"},
      paramLabel = "TEXT",
      description = "The prefix of every key. Default: /weir.")
  private @Nullable String prefix;

  @Option(
      names = {"--etcd-user", "--source-user"},
      paramLabel = "NAME",
      description = "Log in, with the password in " + PASSWORD + " or --etcd-password-file.")
  private @Nullable String user;

  @Option(
      names = {"--etcd-password-file", "--source-password-file"},
      paramLabel = "FILE",
      description = "A file that holds the password.")
  private @Nullable Path passwordFile;

  @Option(
      names = {"--etcd-ca", "--source-ca"},
      paramLabel = "FILE",
      description = "A PEM file with the CAs to trust.")
  private @Nullable Path ca;

  @Option(
      names = {"--etcd-cert", "--source-cert"},
      paramLabel = "FILE",
      description = "A client certificate.")
  private @Nullable Path cert;

  @Option(
      names = {"--etcd-key", "--source-key"},
      paramLabel = "FILE",
      description = "That certificate's key.")
  private @Nullable Path key;

  boolean anyGiven() {
    return Stream.of(endpoints, prefix, user, passwordFile, ca, cert, key)
        .anyMatch(Objects::nonNull);
  }

  PolicyStoreSettings settings(Map<String, String> env) {
    if (endpoints == null || endpoints.isEmpty()) {
      throw badUsage("Give --etcd URL, such as --etcd http://10.0.0.7:2379");
    }
    if ((cert == null) != (key == null)) {
      throw badUsage("--etcd-cert and --etcd-key go together.");
    }
    boolean tls = ca != null || cert != null;
    List<URI> urls = new ArrayList<>();
    for (String text : endpoints) {
      urls.add(parsed("--etcd", () -> endpoint(text, tls ? "https" : "http")));
    }
    if (urls.stream().map(url -> url.getScheme().replaceFirst("^https$", "http")).distinct().count()
        > 1) {
      throw badUsage("--source: every URL must have the same scheme");
    }
    boolean anyPlain = urls.stream().anyMatch(url -> url.getScheme().equals("http"));
    if (anyPlain && (tls || urls.stream().anyMatch(url -> url.getScheme().equals("https")))) {
      throw badUsage("--etcd: with TLS, every URL must start with https://");
    }
    String keys = parsed("--etcd-prefix", () -> prefix(requireNonNullElse(prefix, "/weir")));
    try {
      TlsSettings.CertificateAndKey own =
          cert == null || key == null ? null : new TlsSettings.CertificateAndKey(cert, key);
      return new PolicyStoreSettings(
          urls, keys, login(env), tls ? JdkTlsContext.forClient(ca, own) : null, TIMEOUT);
    } catch (IOException e) {
      throw new BadInputException("weir: " + e.getMessage());
    }
  }

  private PolicyStoreSettings.@Nullable Login login(Map<String, String> env) {
    if (user == null) {
      if (passwordFile != null) {
        throw badUsage("--etcd-password-file needs --etcd-user.");
      }
      return null;
    }
    String password = passwordFile == null ? env.getOrDefault(PASSWORD, "") : read(passwordFile);
    if (user.contains(":") || password.isEmpty()) {
      throw badUsage(
          "--etcd-user takes a name alone. Put the password in "
              + PASSWORD
              + " or --etcd-password-file, where the list of processes does not show it.");
    }
    return new PolicyStoreSettings.Login(user, password);
  }

  /** An editor's byte order mark and last line break are no part of a password. */
  private static String read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return new String(in.readNBytes(MAX_PASSWORD_BYTES), UTF_8)
          .replaceAll("^\uFEFF|[\r\n]+$", "");
    } catch (IOException e) {
      String why = Files.exists(file) ? PrivateFiles.why(e) : "there is no such file";
      throw new BadInputException("weir: cannot read " + file + ": " + why);
    }
  }

  /**
   * Reads {@code http://host:port}, or {@code host:port} with the given scheme. A URL with a
   * plugin's scheme is taken as it is, unless it has a query, where a secret would be shown.
   *
   * @throws IllegalArgumentException with a cause that does not repeat the text
   */
  private static URI endpoint(String text, String usualScheme) {
    if (text.contains("@")) {
      throw new IllegalArgumentException(
          "a password in a URL shows in the list of processes;"
              + " use --etcd-user, with WEIR_ETCD_PASSWORD or --etcd-password-file");
    }
    String usage = "expected a member's URL, such as http://10.0.0.7:2379";
    try {
      URI url = new URI(text.contains("://") ? text.strip() : usualScheme + "://" + text.strip());
      String scheme = String.valueOf(url.getScheme()).toLowerCase(Locale.ROOT);
      if (!scheme.matches("https?")
          && url.getRawQuery() == null
          && InstalledProviders.find(PolicyStoreProvider.class, url.toString()) != null) {
        return url;
      }
      if (!scheme.matches("https?")
          || url.getHost() == null
          || url.getPort() > 65535
          || !url.getRawPath().matches("/?")
          || url.getRawQuery() != null) {
        throw new IllegalArgumentException(usage);
      }
      int port = url.getPort() < 0 ? USUAL_PORT : url.getPort();
      return new URI(scheme + "://" + url.getHost() + ":" + port);
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(usage, e);
    }
  }

  /**
   * Reads a prefix, with or without its last slash.
   *
   * @throws IllegalArgumentException with a cause to show to the user
   */
  private static String prefix(String text) {
    String prefix = text.endsWith("/") ? text.substring(0, text.length() - 1) : text;
    if (!prefix.matches("[A-Za-z0-9_.:/-]{1,200}")) {
      throw new IllegalArgumentException("may hold up to 200 letters, digits and '_.:/-'");
    }
    return prefix;
  }

  private <T> T parsed(String option, Supplier<T> parser) {
    try {
      return parser.get();
    } catch (IllegalArgumentException e) {
      throw badUsage(option + ": " + e.getMessage());
    }
  }

  private ParameterException badUsage(String message) {
    return new ParameterException(spec.commandLine(), message);
  }
}
