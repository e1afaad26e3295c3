package dev.weir.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.net.SocketFactory;

/**
 * Where trials run. A gateway has one core to itself. This process, the load that it starts and the
 * backend share another.
 */
final class Lab {
  /** How long things take, in seconds, and how many times. */
  record Schedule(int warmUp, int duration, int rounds) {}

  /** One round's measurement of one subject. */
  interface Measurement<S, T> {
    T take(S subject) throws IOException, InterruptedException;
  }

  private static final int SHORT_WARM_UP_SECONDS = 2;

  private final Schedule schedule;
  private final Path folder;
  private final int gatewayCore;
  private final List<Server> gateways = new ArrayList<>();
  private final SocketFactory secureSockets;
  private final Server backend;

  Lab(Schedule schedule, Path folder) throws IOException, InterruptedException {
    this.schedule = schedule;
    this.folder = folder;
    long self = ProcessHandle.current().pid();
    int[] cores = new Proc(self).allowedCores();
    if (cores.length < 2) {
      throw new BenchException("The benchmark needs two cores.");
    }
    // The first and the last are the least likely to be threads of one core.
    gatewayCore = cores[cores.length - 1];
    output(List.of("taskset", "-a", "-p", "-c", Integer.toString(cores[0]), Long.toString(self)));

    secureSockets = Tls.issue(folder);
    int port = freePort();
    Path file = Files.writeString(readable(folder).resolve("backend.conf"), Nginx.backend(port));
    Entry entry = new Entry(new Nginx("backend alone"), "", Workload.PROXY);
    backend =
        new Server(
            entry,
            port,
            SocketFactory.getDefault(),
            Nginx.PEER.command(file),
            folder.resolve("backend.log"));
  }

  /** The backend's answer of this size. */
  static String body(int bytes) {
    return "x".repeat(bytes - 1) + "!";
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

  Schedule schedule() {
    return schedule;
  }

  Server backend() {
    return backend;
  }

  /** Starts a gateway, which runs until {@link #stopGateways}. */
  Server start(Entry entry) throws IOException, InterruptedException {
    Path answer = folder.resolve(entry.work().path(0).substring(1));
    Files.createDirectories(answer.getParent());
    Files.writeString(answer, body(entry.work().bodyBytes()));
    for (Path path = answer; path != null && path.startsWith(folder); path = path.getParent()) {
      readable(path);
    }

    int port = freePort();
    Path home = readable(Files.createTempDirectory(folder, entry.contender().name()));
    String configuration = entry.contender().configuration(entry.work(), port, backend.port());
    Path file = Files.writeString(home.resolve("configuration"), configuration);
    List<String> command =
        Stream.concat(
                Stream.of("taskset", "-c", Integer.toString(gatewayCore)),
                entry.contender().command(file).stream())
            .toList();
    SocketFactory sockets = entry.work().isSecure() ? secureSockets : SocketFactory.getDefault();
    Server server = new Server(entry, port, sockets, command, home.resolve("log"));
    gateways.add(server);
    server.verify();
    return server;
  }

  List<Server> startWarm(List<Entry> entries) throws IOException, InterruptedException {
    List<Server> servers = new ArrayList<>();
    for (Entry entry : entries) {
      System.err.println("Warming up " + entry.label());
      Server server = start(entry);
      int seconds = entry.contender().warmsSlowly() ? schedule.warmUp() : SHORT_WARM_UP_SECONDS;
      // In two runs, so that closing and opening connections is no surprise to compiled code.
      load(server, Math.max(1, seconds / 2));
      load(server, Math.max(1, seconds - seconds / 2));
      servers.add(server);
    }
    return servers;
  }

  /** One round of peak load. */
  Load load(Server server) throws IOException, InterruptedException {
    return load(server, schedule.duration());
  }

  private Load load(Server server, int seconds) throws IOException, InterruptedException {
    Workload work = server.entry().work();
    boolean handshakes = work.isSecure() && !work.keepAlive();
    Load load =
        handshakes || work.protocol() == Workload.Protocol.HTTP2
            ? H2load.run(server, seconds, folder)
            : Wrk.run(server, seconds, folder);
    if (!load.fits(work)) {
      throw server.failure("should have answered " + work.expectedStatus() + ": " + load);
    }
    server.verify();
    return load;
  }

  /** Measures each subject in turn, round after round, so that a slow spell falls on all alike. */
  <S, T> List<Samples<T>> interleave(List<S> subjects, Measurement<S, T> measurement)
      throws IOException, InterruptedException {
    List<Samples<T>> samples =
        subjects.stream().map(subject -> new Samples<T>(new ArrayList<>())).toList();
    for (int round = 0; round < schedule.rounds(); round++) {
      System.err.println("Round " + (round + 1) + " of " + schedule.rounds());
      for (int turn = 0; turn < subjects.size(); turn++) {
        int next = (round + turn) % subjects.size();
        samples.get(next).rounds().add(measurement.take(subjects.get(next)));
      }
    }
    return samples;
  }

  void stopGateways() throws InterruptedException {
    for (Server gateway : gateways) {
      gateway.stop();
    }
    gateways.clear();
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
