package dev.weir.loader.yaml;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The files that a policy names, each with the place where it first does. */
public final class ReferencedFiles {
  /** A key, and the path as it is written there. */
  public record FileReference(FilePosition place, String key, String written) {}

  private static final int MAX_SERVED_BYTES = 1 << 20;
  private static final int MAX_SERVED_TOTAL = 16 << 20;

  private final String policyFile;
  private final PolicyProblemCollector problems;
  private final Map<Path, FileReference> mentions = new HashMap<>();
  private Set<FilePosition> refused = Set.of();
  private String refusal = "";
  private final Map<Path, String> served = new HashMap<>();
  private long servedBytes;
  private boolean mayServe = true;

  ReferencedFiles(String policyFile, PolicyProblemCollector problems) {
    this.policyFile = policyFile;
    this.problems = problems;
  }

  /** Ends the reading at a file that is named at one of these places, before it can be opened. */
  public void refuseAt(Set<FilePosition> places, String cause) {
    refused = places;
    refusal = cause;
  }

  /** Gives the absolute path; a relative one starts at the policy file's folder. */
  public Path add(Path path, FileReference mention) {
    if (refused.contains(mention.place())) {
      throw problems.fatal(mention.place(), mention.key() + ": " + refusal);
    }
    Path file = Path.of(policyFile).resolveSibling(path).toAbsolutePath();
    mentions.putIfAbsent(file, mention);
    return file;
  }

  /** For a policy that came over the network, whose author may not read this machine's files. */
  public void refuseToServe() {
    mayServe = false;
  }

  /**
   * The content of a file that is sent to clients, with one char for each byte. Each is read once.
   *
   * @param isLocal false if the file is another machine's, so that it is taken to be empty
   * @throws IllegalArgumentException with the cause
   */
  public String readToServe(Path file, boolean isLocal) {
    if (!mayServe) {
      throw new IllegalArgumentException(
          "a policy that arrives over the network cannot serve a file; use 'text' or 'json'");
    }
    return isLocal ? served.computeIfAbsent(file, this::read) : "";
  }

  private String read(Path file) {
    if (!Files.isRegularFile(file)) {
      throw new IllegalArgumentException(
          Files.exists(file) ? "this is not a regular file" : "there is no such file");
    }
    try (InputStream in = Files.newInputStream(file)) {
      byte[] content = in.readNBytes(MAX_SERVED_BYTES + 1);
      if (content.length > MAX_SERVED_BYTES || servedBytes + content.length > MAX_SERVED_TOTAL) {
        throw new IllegalArgumentException(
            "a file may be at most %sMB, and all of them %sMB; serve larger ones from an upstream"
                .formatted(MAX_SERVED_BYTES >> 20, MAX_SERVED_TOTAL >> 20));
      }
      servedBytes += content.length;
      return new String(content, ISO_8859_1);
    } catch (IOException e) {
      throw new IllegalArgumentException("cannot read the file; check its permissions", e);
    }
  }

  FileReference of(Path file) {
    return Objects.requireNonNull(mentions.get(file));
  }
}
