package dev.weir.bench;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;

/** What Linux says of a process under {@code /proc}. */
record ProcessStats(long pid) {
  /** The kernel reports times in hundredths of a second, whatever its own tick is. */
  private static final long MICROS_IN_TICK = 10_000;

  /** CPU time, over all of a process's threads. */
  record CpuTime(long userMicros, long kernelMicros) {
    static CpuTime parse(String stat) {
      // The command's name comes before these fields, and may hold spaces and brackets.
      String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
      return new CpuTime(
          Long.parseLong(fields[11]) * MICROS_IN_TICK, Long.parseLong(fields[12]) * MICROS_IN_TICK);
    }

    CpuTime plus(CpuTime other) {
      return new CpuTime(userMicros + other.userMicros, kernelMicros + other.kernelMicros);
    }
  }

  CpuTime cpu() throws IOException {
    return CpuTime.parse(Files.readString(file("stat")));
  }

  long residentBytes() throws IOException {
    return 1024 * Long.parseLong(status("VmRSS").replace(" kB", ""));
  }

  int[] allowedCores() throws IOException {
    return Arrays.stream(status("Cpus_allowed_list").split(",", -1))
        .map(range -> range.split("-", -1))
        .flatMapToInt(
            ends ->
                IntStream.rangeClosed(
                    Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1])))
        .toArray();
  }

  boolean usesIoUring() throws IOException {
    try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(file("fd"))) {
      for (Path descriptor : descriptors) {
        if (opened(descriptor).contains("[io_uring]")) {
          return true;
        }
      }
    }
    return false;
  }

  private static String opened(Path descriptor) throws IOException {
    try {
      return Files.readSymbolicLink(descriptor).toString();
    } catch (NoSuchFileException closedMeanwhile) {
      return "";
    }
  }

  private String status(String field) throws IOException {
    return Files.readAllLines(file("status")).stream()
        .filter(line -> line.startsWith(field + ":"))
        .map(line -> line.substring(field.length() + 1).trim())
        .findFirst()
        .orElseThrow(() -> new BenchException("Process " + pid + " has ended."));
  }

  private Path file(String name) {
    return Path.of("/proc", Long.toString(pid), name);
  }
}
