package dev.weir.gateway.source;

import dev.weir.state.PrivateFiles;
import dev.weir.time.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The texts that have served from one file. They are kept in memory and copied to a folder, so a
 * folder that cannot be written costs only the history after a restart. Not thread-safe.
 */
final class PolicyFileHistory {
  static final int MAX_VERSIONS = 50;

  /** Beyond it old versions go early, though never the one before the current. */
  private static final long MAX_CHARS = 16 << 20;

  private static final Logger LOG = LoggerFactory.getLogger(PolicyFileHistory.class);

  private final Path folder;
  private final Clock clock;
  private final NavigableMap<Long, SavedPolicy> saved = new TreeMap<>();
  private long highest;
  private @Nullable PolicyVersion current;

  PolicyFileHistory(Path folder, Clock clock) {
    this.folder = folder;
    this.clock = clock;
    if (Files.isDirectory(folder)) {
      try (Stream<Path> files = Files.list(folder)) {
        files.forEach(this::read);
      } catch (IOException e) {
        LOG.warn("The policy's history in {} cannot be read: {}", folder, PrivateFiles.why(e));
      }
    }
  }

  private void read(Path file) {
    String name = String.valueOf(file.getFileName());
    if (name.matches("[0-9]{1,18}\\.json")) {
      highest = Math.max(highest, Long.parseLong(name.replace(".json", "")));
      try {
        SavedPolicy policy = SavedPolicy.read(file);
        saved.put(policy.version().number(), policy);
      } catch (IOException e) {
        LOG.warn("{} {}, so it is left out of the policy's history", file, e.getMessage());
      }
    }
  }

  /** A restart, or a file that is put back after a bad edit, makes no new version. */
  PolicyVersion serving(PolicyContent held) {
    PolicyVersion version = held.version();
    if (version == null) {
      String hash = PolicyVersion.hashOf(held.text());
      version =
          (current == null ? versions().stream() : Stream.of(current))
              .filter(known -> known.hash().equals(hash))
              .findFirst()
              .orElseGet(() -> add(held.text()));
    }
    current = version;
    return version;
  }

  private PolicyVersion add(String text) {
    SavedPolicy policy = new SavedPolicy(PolicyVersion.of(++highest, text, clock), text);
    saved.put(highest, policy);
    List<Long> dropped = new ArrayList<>();
    while (saved.size() > MAX_VERSIONS || (saved.size() > 2 && chars() > MAX_CHARS)) {
      dropped.add(saved.pollFirstEntry().getKey());
    }
    try {
      policy.write(fileOf(highest));
      for (long number : dropped) {
        Files.deleteIfExists(fileOf(number));
      }
    } catch (IOException e) {
      LOG.warn(
          "The policy's history will not survive a restart: {}: {}", folder, PrivateFiles.why(e));
    }
    return policy.version();
  }

  /** Saves a file's content that is about to be replaced, unless it is a version. */
  void keepAside(byte[] content, PolicyContent held) throws IOException {
    if (saved.values().stream().noneMatch(policy -> policy.text().equals(held.text()))) {
      Path file = folder.resolve("replaced.yaml");
      PrivateFiles.makeFolder(folder);
      PrivateFiles.replace(file, PrivateFiles.draftOf(file), out -> out.write(content));
      LOG.warn("The policy file held an edit that never served; it is kept in {}", file);
    }
  }

  List<PolicyVersion> versions() {
    return saved.descendingMap().values().stream().map(SavedPolicy::version).toList();
  }

  @Nullable SavedPolicy version(long number) {
    return saved.get(number);
  }

  private long chars() {
    return saved.values().stream().mapToLong(policy -> policy.text().length()).sum();
  }

  private Path fileOf(long number) {
    return folder.resolve(number + ".json");
  }
}
