package dev.weir.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.weir.engine.Counts;
import dev.weir.request.Sha256;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A state folder that is open for writing. Each limit has a file, and one byte of the file {@code
 * lock} that says which process may change it. The system frees that when the process ends.
 */
final class Folder implements Closeable {
  final Path path;
  private final FileChannel locks;

  Folder(Path path) throws IOException {
    this.path = path;
    Disk.makeFolder(path);
    if (!Files.isWritable(path)) {
      throw new AccessDeniedException(path.toString());
    }
    locks = FileChannel.open(path.resolve("lock"), Set.of(CREATE, WRITE), Disk.OWN_FILE);
  }

  static Path fileOf(Path folder, String limit) {
    return folder.resolve(StateFiles.fileName(limit, limit) + ".state");
  }

  /** Null while another process saves this limit. */
  @Nullable FileLock tryLock(String limit) throws IOException {
    long place = ByteBuffer.wrap(Sha256.of(limit.getBytes(UTF_8))).getLong() >>> 2;
    try {
      return locks.tryLock(place, 1, false);
    } catch (OverlappingFileLockException heldInThisProcess) {
      return null;
    }
  }

  /** A crash at any moment leaves the old file or the new one, whole. */
  void replace(Path file, Counts counts) throws IOException {
    Path next = file.resolveSibling(file.getFileName() + ".new");
    Disk.replace(file, next, out -> Format.write(counts, out));
  }

  @Override
  public void close() throws IOException {
    locks.close();
  }
}
