package dev.weir.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A real member of an etcd cluster on loopback, with a temporary folder. */
public final class Etcd implements AutoCloseable {
  private final int port = Ports.free();
  private final String peer = "http://127.0.0.1:" + Ports.free();
  private final String scheme;
  private final Path folder;
  private final List<String> flags = new ArrayList<>();
  private final Thread reaper = new Thread(this::kill);
  private volatile @Nullable Process process;

  private Etcd(String scheme, String... more) {
    this.scheme = scheme;
    flags.addAll(List.of(more));
    try {
      folder = Files.createTempDirectory("weir-etcd");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Runtime.getRuntime().addShutdownHook(reaper);
  }

  /** A cluster of one, which speaks TLS if a flag gives it a {@code --cert-file}. */
  public static Etcd start(String... flags) {
    boolean tls = Stream.of(flags).anyMatch(flag -> flag.startsWith("--cert-file"));
    return launchAll(List.of(new Etcd(tls ? "https" : "http", flags))).get(0);
  }

  public static List<Etcd> startCluster(int size) {
    return launchAll(Stream.generate(() -> new Etcd("http")).limit(size).toList());
  }

  private static List<Etcd> launchAll(List<Etcd> members) {
    String cluster = members.stream().map(one -> one.port + "=" + one.peer).collect(joining(","));
    for (Etcd member : members) {
      member.flags.add("--initial-cluster=" + cluster);
      member.launch();
    }
    members.forEach(Etcd::awaitServing);
    return members;
  }

  public int port() {
    return port;
  }

  public String url() {
    return scheme + "://127.0.0.1:" + port;
  }

  /** Calls the JSON gateway of a member without TLS, and gives its answer. */
  public String call(String path, String json) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url() + "/v3/" + path))
            .version(HttpClient.Version.HTTP_1_1)
            .POST(BodyPublishers.ofString(json))
            .build();
    HttpResponse<String> answer =
        HttpClient.newHttpClient().sendAsync(request, BodyHandlers.ofString()).join();
    if (answer.statusCode() != 200) {
      throw new IllegalStateException(answer.body());
    }
    return answer.body();
  }

  public void put(String key, String value) {
    call("kv/put", "{\"key\": \"%s\", \"value\": \"%s\"}".formatted(base64(key), base64(value)));
  }

  /** Empty if there is no such key. */
  public String get(String key) {
    String answer = call("kv/range", "{\"key\": \"%s\"}".formatted(base64(key)));
    return new String(Base64.getDecoder().decode(member(answer, "value")), UTF_8);
  }

  /** Forgets every revision before the present one. */
  public void compact() {
    String revision = member(call("kv/range", "{\"key\": \"AA==\"}"), "revision");
    call("kv/compaction", "{\"revision\": " + revision + ", \"physical\": true}");
  }

  /** From now on only {@code root} with this password may read or write. */
  public void requirePassword(String password) {
    call("auth/user/add", "{\"name\": \"root\", \"password\": \"" + password + "\"}");
    call("auth/role/add", "{\"name\": \"root\"}");
    call("auth/user/grant", "{\"user\": \"root\", \"role\": \"root\"}");
    call("auth/enable", "{}");
  }

  public void kill() {
    Process running = process;
    if (running != null) {
      running.destroyForcibly().onExit().join();
    }
  }

  /** Starts again after {@link #kill}, with its data. */
  public void restart() {
    launch();
    awaitServing();
  }

  private void launch() {
    List<String> command = new ArrayList<>(List.of("etcd", "--name=" + port, "--data-dir=data"));
    command.addAll(List.of("--listen-client-urls=" + url(), "--advertise-client-urls=" + url()));
    command.addAll(List.of("--listen-peer-urls=" + peer, "--initial-advertise-peer-urls=" + peer));
    command.addAll(flags);
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("ETCD_"));
    // Before 3.5, etcd wants this on arm64. It is not read on x86-64.
    builder.environment().put("ETCD_UNSUPPORTED_ARCH", "arm64");
    try {
      process = builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void awaitServing() {
    Await.until(
        "etcd serves",
        () -> {
          try {
            String log = new String(Files.readAllBytes(folder.resolve("log")), UTF_8);
            if (!requireNonNull(process).isAlive()) {
              throw new IllegalStateException("etcd ended:\n" + log);
            }
            return log.lines().anyMatch(line -> line.matches(".*serving .*client .*"));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  private static String member(String json, String name) {
    Matcher value = Pattern.compile('"' + name + "\":\\s*\"([^\"]*)").matcher(json);
    return value.find() ? value.group(1) : "";
  }

  private static String base64(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }

  @Override
  public void close() throws IOException {
    kill();
    Runtime.getRuntime().removeShutdownHook(reaper);
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}
