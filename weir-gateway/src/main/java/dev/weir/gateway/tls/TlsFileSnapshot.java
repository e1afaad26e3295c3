package dev.weir.gateway.tls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What some files held at one look, or why they could not be read. Equal until either changes. */
record TlsFileSnapshot(Map<Path, String> texts, Map<Path, String> faults) {
  private static final int MAX_BYTES = 4 << 20;

  static TlsFileSnapshot of(List<Path> files) {
    TlsFileSnapshot snapshot = new TlsFileSnapshot(new HashMap<>(), new HashMap<>());
    files.forEach(snapshot::read);
    return snapshot;
  }

  private void read(Path file) {
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      faults.put(file, "is not a regular file");
      return;
    }
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        faults.put(file, "is larger than " + (MAX_BYTES >> 20) + "MB");
      } else {
        texts.put(file, new String(bytes, UTF_8));
      }
    } catch (NoSuchFileException e) {
      faults.put(file, "does not exist");
    } catch (AccessDeniedException e) {
      faults.put(file, "cannot be read: permission denied");
    } catch (IOException e) {
      faults.put(file, "cannot be read: " + e.getMessage());
    }
  }

  String text(Path file) throws BadTlsFileException {
    String fault = faults.get(file);
    if (fault != null) {
      throw new BadTlsFileException(file, fault);
    }
    return requireNonNull(texts.get(file));
  }

  @Override
  public String toString() {
    return "Snapshot" + texts.keySet();
  }
}
