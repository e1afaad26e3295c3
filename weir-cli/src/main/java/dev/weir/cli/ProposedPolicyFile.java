package dev.weir.cli;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.List;
import java.util.stream.Stream;

/** Where {@code --out} writes a changed copy of a policy. It replaces only another policy. */
final class ProposedPolicyFile extends OutputFile {
  private final Path policy;

  ProposedPolicyFile(Path path, Path policy, List<String> logs) {
    super(path, "--out", Stream.concat(Stream.of(policy.toString()), logs.stream()).toList());
    this.policy = policy;
    // A forgotten file name makes --out take the first of the logs for its own.
    if (Files.exists(path) && !(Files.isRegularFile(path) && isEmptyOrAPolicy(path))) {
      throw failure(path, "it exists and is not a policy; give --out another file");
    }
  }

  private static boolean isEmptyOrAPolicy(Path path) {
    try {
      String text = PolicyLoader.read(path);
      if (!text.isEmpty()) {
        PolicyLoader.checkRemote(text, path.toString());
      }
      return true;
    } catch (PolicyException e) {
      return false;
    }
  }

  /** Relative paths start beside a policy, so a copy in another folder may not find its files. */
  void warnIfFilesAreLost(Terminal terminal) {
    try {
      PolicyFiles.checkNamedFiles(PolicyLoader.load(path, terminal.env()::get));
    } catch (PolicyException | BadInputException e) {
      terminal
          .err()
          .println(e.getMessage() + "\nRelative paths start beside the file: keep it by " + policy);
    }
  }

  /** All at once, and with the policy's permissions, since it holds the same secrets. */
  void write(String text) {
    try {
      Path draft = Files.createTempFile(folder, ".weir-", ".tmp");
      try {
        Files.writeString(draft, text);
        var permissions = Files.getPosixFilePermissions(policy);
        permissions.add(PosixFilePermission.OWNER_WRITE);
        Files.setPosixFilePermissions(draft, permissions);
        Files.move(draft, path, ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(draft);
      }
    } catch (IOException e) {
      throw failure(path, e);
    }
  }
}
