package dev.weir.access;

import dev.weir.request.IpNetwork;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/** Reads a file that has one entry on each line. */
final class LineListFileReader {
  static final int MAX_NETWORKS = 5_000_000;
  private static final long MAX_BYTES = 256L << 20;

  private LineListFileReader() {}

  /** Blocklists follow a network with a comment after {@code #} or {@code ;}. */
  static IpSet networks(Path file) {
    IpSet.Builder networks = new IpSet.Builder();
    forEachEntry(
        file,
        MAX_NETWORKS,
        line -> {
          int end = 0;
          while (end < line.length() && "#;".indexOf(line.charAt(end)) < 0) {
            end++;
          }
          try {
            if (end > 0) {
              networks.add(IpNetwork.parse(line.substring(0, end).strip()));
            }
          } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                "is not one IP address or network, such as 203.0.113.0/24", e);
          }
        });
    return networks.build();
  }

  /**
   * Passes on each line that is neither blank nor a comment, stripped.
   *
   * @param parser throws an {@link IllegalArgumentException} that goes on from "line 3"
   */
  static void forEachEntry(Path file, int maxEntries, Consumer<String> parser) {
    int number = 0;
    int entries = 0;
    try (BufferedReader in = open(file)) {
      for (String text = in.readLine(); text != null; text = in.readLine()) {
        number++;
        String line = text.replace('\uFEFF', ' ').replace('\u00A0', ' ').strip();
        if (line.isEmpty() || line.startsWith("#")) {
          continue;
        }
        if (++entries > maxEntries) {
          throw new AccessFileException(file, "has more than " + maxEntries + " entries");
        }
        parser.accept(line);
      }
    } catch (IllegalArgumentException e) {
      throw new AccessFileException(file, "cannot be used: line " + number + " " + e.getMessage());
    } catch (CharacterCodingException e) {
      throw new AccessFileException(file, "is not valid text; save it as UTF-8");
    } catch (AccessDeniedException e) {
      throw new AccessFileException(file, "cannot be read: permission denied");
    } catch (IOException e) {
      throw new AccessFileException(file, "cannot be read: " + e.getMessage());
    }
  }

  private static BufferedReader open(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      throw new AccessFileException(
          file, Files.exists(file) ? "is not a regular file" : "does not exist");
    }
    if (Files.size(file) > MAX_BYTES) {
      throw new AccessFileException(file, "is larger than " + (MAX_BYTES >> 20) + "MB");
    }
    return new BufferedReader(new YamlUnicodeReader(Files.newInputStream(file)));
  }
}
