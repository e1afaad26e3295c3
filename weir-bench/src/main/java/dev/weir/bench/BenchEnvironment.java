package dev.weir.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * Where trials run. A gateway has one core to itself. This process, the load that it starts and the
 * backend share another, and so does Redis.
 */
final class BenchEnvironment {
  /** How long things take, in seconds, and how many times. */
  record TrialSchedule(int warmUp, int duration, int rounds) {}

  /** One round's measurement of one subject. */
  interface Measurement<S, T> {
    T take(S subject) throws IOException, InterruptedException;
  }

  private final TrialSchedule schedule;
  private final Path folder;
  private final int gatewayCore;
  private final List<ServerProcess> gateways = new ArrayList<>();
  private final List<ServerProcess> warmed = new ArrayList<>();
  private final Map<ServerProcess, TelemetryWatcher> operators = new HashMap<>();
  private final SocketFactory secureSockets;
  private final ServerProcess backend;
  private final WebSocketEcho echo = new WebSocketEcho();

  BenchEnvironment(TrialSchedule schedule, Path folder) throws IOException, InterruptedException {
    this.schedule = schedule;
    this.folder = folder;
    long self = ProcessHandle.current().pid();
    int[] cores = new ProcessStats(self).allowedCores();
    if (cores.length < 2) {
      throw new BenchException("The benchmark needs two cores.");
    }
    // The first and the last are the least likely to be threads of one core.
    gatewayCore = cores[cores.length - 1];
    output(List.of("taskset", "-a", "-p", "-c", Integer.toString(cores[0]), Long.toString(self)));

    secureSockets = BenchTls.issue(folder);
    int port = freePort();
    Path file =
        Files.writeString(readable(folder).resolve("backend.conf"), NginxContender.backend(port));
    BenchEntry entry = new BenchEntry(new NginxContender("backend alone"), "", Workload.PROXY);
    backend =
        new ServerProcess(
            entry,
            port,
            SocketFactory.getDefault(),
            null,
            NginxContender.PEER.command(file),
            folder.resolve("backend.log"));
  }

  /** The backend's answer of this size, in JSON. */
  static String body(int bytes) {
    String start = "{\"usage\":{\"total_tokens\":7},\"text\":\"";
    int length = bytes - start.length() - 2;
    // Words of a small vocabulary compress about as an API's responses do.
    Random random = new Random(bytes);
    StringBuilder text = new StringBuilder();
    while (text.length() < length) {
      int word = 1 + random.nextInt(1 + random.nextInt(200));
      text.append(Long.toString(word * 7_919_000_003L, 36)).append(' ');
    }
    return start + text.substring(0, length) + "\"}";
  }

  /** Runs a program to its end. */
  static String output(List<String> command) throws IOException, InterruptedException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new BenchException(command.get(0) + " failed:\n" + output);
    }
    return output;
  }

  TrialSchedule schedule() {
    return schedule;
  }

  ServerProcess backend() {
    return backend;
  }

  /**
   * Starts gateways that are alike. If their limit is shared they get one new Redis, so all that it
   * does is on their account.
   */
  List<ServerProcess> startFleet(BenchEntry entry, int size)
      throws IOException, InterruptedException {
    BenchRedis redis =
        entry.work().rules().isShared()
            ? new BenchRedis(freePort(), Files.createTempDirectory(folder, "redis"))
            : null;
    List<ServerProcess> fleet = new ArrayList<>();
    while (fleet.size() < size) {
      fleet.add(start(entry, redis));
    }
    return fleet;
  }

  private ServerProcess start(BenchEntry entry, @Nullable BenchRedis redis)
      throws IOException, InterruptedException {
    for (Map.Entry<String, String> file :
        AccessFiles.files(entry.work().rules().feature()).entrySet()) {
      readable(Files.writeString(folder.resolve(file.getKey()), file.getValue()));
    }
    Path answer = folder.resolve(entry.work().path(0).substring(1));
    Files.createDirectories(answer.getParent());
    Files.writeString(answer, body(entry.work().bodyBytes()));
    for (Path path = answer; path != null && path.startsWith(folder); path = path.getParent()) {
      readable(path);
    }

    int port = freePort();
    Path home = readable(Files.createTempDirectory(folder, entry.contender().name()));
    GatewayPorts ports =
        new GatewayPorts(
            port, backend.port(), redis == null ? 0 : redis.port(), freePort(), echo.port());
    String configuration = entry.contender().configuration(entry.work(), ports);
    Path file = Files.writeString(home.resolve("configuration"), configuration);
    List<String> command =
        Stream.concat(
                Stream.of("taskset", "-c", Integer.toString(gatewayCore)),
                entry.contender().command(file).stream())
            .toList();
    SocketFactory sockets = entry.work().isSecure() ? secureSockets : SocketFactory.getDefault();
    ServerProcess server =
        new ServerProcess(entry, port, sockets, redis, command, home.resolve("log"));
    gateways.add(server);
    BenchLimits.MeasuredFeature feature = entry.work().rules().feature();
    if (feature.isObserved()) {
      operators.put(server, new TelemetryWatcher(feature, ports.admin(), home));
    }
    server.verify();
    return server;
  }

  /** A gateway for each entry: one that is already warm from the very same work, or a new one. */
  List<ServerProcess> startWarm(List<BenchEntry> entries) throws IOException, InterruptedException {
    List<ServerProcess> servers = new ArrayList<>();
    for (BenchEntry entry : entries) {
      ServerProcess server =
          warmed.stream().filter(warm -> warm.entry().sameAs(entry)).findFirst().orElse(null);
      if (server == null) {
        server = startFleet(entry, 1).get(0);
        warmUp(server, entry.contender().warmUpSeconds(schedule.warmUp()));
        warmed.add(server);
      }
      servers.add(server);
    }
    return servers;
  }

  void warmUp(ServerProcess server, int seconds) throws IOException, InterruptedException {
    System.err.println("Warming up " + server.entry().label());
    Workload work = server.entry().work();
    if (work.hasManyKeys()) {
      Wrk.fill(server, work, folder);
    }
    // In two runs, so that closing and opening connections is no surprise to compiled code.
    // Thousands of connections wait for the second, since a cold JVM could let them time out.
    int few = Math.min(work.connections(), Workload.PROXY.connections());
    load(server, work.withConnections(few, work.keepAlive()), Math.max(1, seconds / 2));
    load(server, work, Math.max(1, seconds - seconds / 2));
  }

  /** One round of peak load. */
  /** Half of a warm-up, for a gateway that is warm under other work. */
  void warmUp(ServerProcess server, Workload work) throws IOException, InterruptedException {
    int seconds = server.entry().contender().warmUpSeconds(schedule.warmUp());
    load(server, work, Math.max(1, seconds / 2));
  }

  LoadResult load(ServerProcess server, Workload work) throws IOException, InterruptedException {
    return load(server, work, schedule.duration());
  }

  private LoadResult load(ServerProcess server, Workload work, int seconds)
      throws IOException, InterruptedException {
    boolean handshakes = work.isSecure() && !work.keepAlive();
    TelemetryWatcher.LoadRun run =
        () ->
            switch (work.protocol()) {
              case RATE_LIMIT_CALL -> RateLimitCalls.run(server, work, seconds, folder);
              case WEBSOCKET -> echo.run(server, work, seconds);
              case HTTP2 -> H2load.run(server, work, seconds, folder);
              case PLAIN, TLS, CHECK ->
                  handshakes
                      ? H2load.run(server, work, seconds, folder)
                      : Wrk.run(server, work, seconds, folder);
            };
    TelemetryWatcher operator = operators.get(server);
    LoadResult load = operator == null ? run.load() : operator.watch(run);
    if (!load.fits(work)) {
      throw server.failure("should have answered " + work.expectedStatus() + ": " + load);
    }
    server.verify();
    return load;
  }

  /** Checks and clears what a round of load has left, once its time has been taken. */
  void tidy(ServerProcess server) throws IOException {
    TelemetryWatcher operator = operators.get(server);
    if (operator != null) {
      operator.tidy();
    }
  }

  /** Measures each subject in turn, round after round, so that a slow spell falls on all alike. */
  <S, T> List<RoundSamples<T>> interleave(List<S> subjects, Measurement<S, T> measurement)
      throws IOException, InterruptedException {
    List<RoundSamples<T>> samples =
        subjects.stream().map(subject -> new RoundSamples<T>(new ArrayList<>())).toList();
    for (int round = 0; round < schedule.rounds(); round++) {
      System.err.println("Round " + (round + 1) + " of " + schedule.rounds());
      for (int turn = 0; turn < subjects.size(); turn++) {
        int next = (round + turn) % subjects.size();
        samples.get(next).rounds().add(measurement.take(subjects.get(next)));
      }
    }
    return samples;
  }

  /** Stops every gateway but the warm ones that these entries can use. */
  void keepOnly(List<BenchEntry> entries) throws InterruptedException {
    for (ServerProcess gateway : List.copyOf(gateways)) {
      if (!warmed.contains(gateway) || entries.stream().noneMatch(gateway.entry()::sameAs)) {
        stop(gateway);
      }
    }
  }

  void stop(ServerProcess gateway) throws InterruptedException {
    gateway.stop();
    gateways.remove(gateway);
    warmed.remove(gateway);
  }

  /** Started by root, nginx's workers run as another user. */
  private static Path readable(Path path) throws IOException {
    return Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwxr-xr-x"));
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
