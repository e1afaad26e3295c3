package dev.weir.bench;

import java.nio.file.Path;
import java.util.List;

/** A gateway that can be measured, with one thread, no logs and kept-alive upstream connections. */
interface Contender {
  /** What {@code --only} calls it. */
  String name();

  /** How long it is loaded before it is timed, given the time that a JVM gets. */
  default int warmUpSeconds(int forJvm) {
    return 2;
  }

  /** The text of its configuration file. */
  String configuration(Workload work, GatewayPorts ports);

  /** Runs it in the foreground. */
  List<String> command(Path configuration);
}
