package dev.weir.bench;

import java.nio.file.Path;
import java.util.List;

/** A gateway that can be measured, with one thread, no logs and kept-alive upstream connections. */
interface Contender {
  /** What {@code --only} calls it. */
  String name();

  /** Whether it needs the whole warm-up, because it compiles its code as it runs. */
  default boolean warmsSlowly() {
    return false;
  }

  /** The text of its configuration file. */
  String configuration(Workload work, int port, int backendPort);

  /** Runs it in the foreground. */
  List<String> command(Path configuration);
}
